// Poses as ROS and as the C library have them.

#pragma once

#include <cmath>

#include "geometry_msgs/msg/pose_stamped.hpp"
#include "wideberth.h"

namespace wideberth {

inline double yaw_of(const geometry_msgs::msg::Quaternion & turn) {
  const auto & [x, y, z, w] = turn;
  return std::atan2(2.0 * (w * z + x * y), w * w + x * x - y * y - z * z);
}

// The radians by which a frame's z axis leans from the vertical, whether it points up or down.
inline double tilt_of(const geometry_msgs::msg::Quaternion & turn) {
  return std::acos(std::fmin(1.0, std::abs(1.0 - 2.0 * (turn.x * turn.x + turn.y * turn.y))));
}

inline WideberthPose from_message(const geometry_msgs::msg::Pose & pose) {
  return {pose.position.x, pose.position.y, yaw_of(pose.orientation)};
}

inline geometry_msgs::msg::Pose to_message(const WideberthPose & pose) {
  geometry_msgs::msg::Pose message;
  message.position.x = pose.x;
  message.position.y = pose.y;
  message.orientation.z = std::sin(pose.yaw / 2.0);
  message.orientation.w = std::cos(pose.yaw / 2.0);
  return message;
}

}  // namespace wideberth
