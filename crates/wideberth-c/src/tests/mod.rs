mod header;
mod mirror;
mod nav2;
