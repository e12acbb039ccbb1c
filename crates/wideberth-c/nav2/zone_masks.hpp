// Publishes the plugin's zones as masks for Nav2's keep-out and speed filters.

#pragma once

#include <string>

#include "nav2_costmap_2d/costmap_filters/filter_values.hpp"
#include "nav2_msgs/msg/costmap_filter_info.hpp"
#include "nav_msgs/msg/occupancy_grid.hpp"
#include "poses.hpp"
#include "rclcpp/rclcpp.hpp"
#include "rclcpp_lifecycle/lifecycle_node.hpp"
#include "wideberth.h"

namespace wideberth {

// A mask, and the announcement that a filter subscribes to. Their topics begin with `name`.
class MaskPublisher {
public:
  MaskPublisher(rclcpp_lifecycle::LifecycleNode & node, const std::string & name)
  : mask_(rclcpp::create_publisher<nav_msgs::msg::OccupancyGrid>(node, name + "_mask", latched())),
    info_(rclcpp::create_publisher<nav2_msgs::msg::CostmapFilterInfo>(node, name + "_info", latched())) {}

  void publish(const WideberthZoneMask & mask, const std_msgs::msg::Header & header) {
    nav_msgs::msg::OccupancyGrid grid;
    grid.header = header;
    grid.info.width = static_cast<uint32_t>(mask.geometry.width);
    grid.info.height = static_cast<uint32_t>(mask.geometry.height);
    grid.info.resolution = static_cast<float>(mask.geometry.resolution);
    grid.info.origin = to_message(mask.geometry.origin);
    grid.data.assign(mask.values, mask.values + mask.geometry.width * mask.geometry.height);
    mask_->publish(grid);

    // A filter subscribes anew after each announcement.
    if (mask.speed_unit != announced_unit_) {
      announced_unit_ = mask.speed_unit;
      const bool is_speed = mask.speed_unit > 0.0;
      nav2_msgs::msg::CostmapFilterInfo info;
      info.header = header;
      info.type = is_speed ? nav2_costmap_2d::SPEED_FILTER_ABSOLUTE : nav2_costmap_2d::KEEPOUT_FILTER;
      info.filter_mask_topic = mask_->get_topic_name();
      info.multiplier = is_speed ? static_cast<float>(mask.speed_unit) : 1.0F;
      info_->publish(info);
    }
  }

private:
  static rclcpp::QoS latched() { return rclcpp::QoS(1).transient_local().reliable(); }

  rclcpp::Publisher<nav_msgs::msg::OccupancyGrid>::SharedPtr mask_;
  rclcpp::Publisher<nav2_msgs::msg::CostmapFilterInfo>::SharedPtr info_;
  double announced_unit_ = -1.0;
};

class ZoneMasks {
public:
  ZoneMasks(rclcpp_lifecycle::LifecycleNode & node, const std::string & plugin)
  : keep_out_(node, plugin + "/keep_out"), speed_(node, plugin + "/speed") {}

  // Publishes the masks that are out of date.
  void publish(WideberthPlanner * planner, const std_msgs::msg::Header & header) {
    WideberthZoneMask mask;
    while (wideberth_next_zone_mask(planner, &mask)) {
      (mask.speed_unit > 0.0 ? speed_ : keep_out_).publish(mask, header);
    }
  }

private:
  MaskPublisher keep_out_;
  MaskPublisher speed_;
};

}  // namespace wideberth
