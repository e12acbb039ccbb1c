// Publishes the site's places as static frames, which lets any ROS program name one in a goal.

#pragma once

#include <string>

#include "poses.hpp"
#include "rclcpp/rclcpp.hpp"
#include "rclcpp_lifecycle/lifecycle_node.hpp"
#include "tf2_msgs/msg/tf_message.hpp"
#include "wideberth.h"

namespace wideberth {

class Places {
public:
  explicit Places(rclcpp_lifecycle::LifecycleNode & node)
  : frames_(rclcpp::create_publisher<tf2_msgs::msg::TFMessage>(
        node, "/tf_static", rclcpp::QoS(1).transient_local().reliable())) {}

  // Publishes them if they have changed.
  void publish(WideberthPlanner * planner, const std_msgs::msg::Header & header) {
    tf2_msgs::msg::TFMessage message;
    std::string summary;
    WideberthPose pose;
    while (const char * frame = wideberth_place(planner, message.transforms.size(), &pose)) {
      auto & link = message.transforms.emplace_back();
      link.header = header;
      link.child_frame_id = frame;
      link.transform.translation.x = pose.x;
      link.transform.translation.y = pose.y;
      link.transform.rotation = to_message(pose).orientation;
      summary += frame + std::to_string(pose.x) + std::to_string(pose.y) + std::to_string(pose.yaw);
    }
    if (summary != published_) {
      published_ = summary;
      frames_->publish(message);
    }
  }

private:
  rclcpp::Publisher<tf2_msgs::msg::TFMessage>::SharedPtr frames_;
  std::string published_;
};

}  // namespace wideberth
