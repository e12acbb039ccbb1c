std_msgs/Header header
Swath[] swaths
nav_msgs/Path[] turns
bool contains_turns
bool swaths_ordered
