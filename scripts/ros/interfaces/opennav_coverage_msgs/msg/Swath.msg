geometry_msgs/Point32 start
geometry_msgs/Point32 end
