// All that differs among the releases of Nav2 and rclcpp. Their headers decide, never the name of a distribution.

#pragma once

#include <functional>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "nav2_core/global_planner.hpp"
#include "nav2_costmap_2d/layer.hpp"
#include "pluginlib/exceptions.hpp"
#include "rclcpp/version.h"

// Nav2 1.1 has one exception for every failure, and while it configures a planner it catches only pluginlib's.
#if __has_include("nav2_core/planner_exceptions.hpp")
#include "nav2_core/planner_exceptions.hpp"
#define WIDEBERTH_EXCEPTION(Name) nav2_core::Name
#define WIDEBERTH_BAD_CONFIGURATION nav2_core::PlannerException
#else
#include "nav2_core/exceptions.hpp"
#define WIDEBERTH_EXCEPTION(Name) nav2_core::PlannerException
#define WIDEBERTH_BAD_CONFIGURATION pluginlib::PluginlibException
#endif

// Nav2 1.5 has a node of its own, and several inflation layers.
#if __has_include("nav2_ros_common/lifecycle_node.hpp")
#include "nav2_costmap_2d/inflation_layer_interface.hpp"
namespace wideberth {
using ServerNode = nav2::LifecycleNode;
using AnyInflationLayer = nav2_costmap_2d::InflationLayerInterface;
}
#else
#include "nav2_costmap_2d/inflation_layer.hpp"
namespace wideberth {
using ServerNode = rclcpp_lifecycle::LifecycleNode;
using AnyInflationLayer = nav2_costmap_2d::InflationLayer;
}
#endif

// Before version 17, rclcpp does not say whether parameters that a callback accepted were then set.
#define WIDEBERTH_HEARS_OF_SET_PARAMETERS RCLCPP_VERSION_GTE(17, 0, 0)

namespace wideberth {

template <typename Layer, typename = void>
constexpr bool joins_topics = false;
template <typename Layer>
constexpr bool joins_topics<Layer, std::void_t<decltype(&Layer::joinWithParentNamespace)>> = true;

// From Nav2 1.4 on, a layer's relative topic lies beside the costmap's namespace, and not inside it.
inline std::string as_layers_resolve(const std::string & topic, const std::string & costmap_namespace) {
  if (!joins_topics<nav2_costmap_2d::Layer> || topic.rfind('/', 0) == 0) {
    return topic;
  }
  return costmap_namespace.substr(0, costmap_namespace.rfind('/')) + "/" + topic;
}

// It has the `createPlan` of Nav2 1.1, that of 1.3 and 1.4, and that of 1.5. One of them overrides.
class GlobalPlanner : public nav2_core::GlobalPlanner {
public:
  using Pose = geometry_msgs::msg::PoseStamped;
  using CancelChecker = std::function<bool()>;

  nav_msgs::msg::Path createPlan(const Pose & start, const Pose & goal) { return plan(start, {}, goal, nullptr); }

  nav_msgs::msg::Path createPlan(const Pose & start, const Pose & goal, CancelChecker is_cancelled) {
    return plan(start, {}, goal, is_cancelled);
  }

  nav_msgs::msg::Path createPlan(const Pose & start, const Pose & goal, const std::vector<Pose> & via, CancelChecker is_cancelled) {
    return plan(start, via, goal, is_cancelled);
  }

private:
  virtual nav_msgs::msg::Path plan(const Pose & start, const std::vector<Pose> & via, const Pose & goal, CancelChecker is_cancelled) = 0;
};

}  // namespace wideberth
