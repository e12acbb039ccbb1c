mod header;
mod inputs;
mod mirror;
mod nav2;
mod parity;
