// As much of Nav2 1.NAV2_MINOR and pluginlib as the plugin uses.

#pragma once

#include <mutex>

#include "ros.hpp"

#if NAV2_MINOR >= 5
namespace nav2 {
struct LifecycleNode : rclcpp_lifecycle::LifecycleNode { using WeakPtr = std::weak_ptr<LifecycleNode>; };
}
using Nav2Node = nav2::LifecycleNode;
#else
using Nav2Node = rclcpp_lifecycle::LifecycleNode;
#endif

namespace pluginlib {
struct PluginlibException : std::runtime_error { using runtime_error::runtime_error; };
}

namespace nav2_msgs::msg {
struct CostmapFilterInfo { std_msgs::msg::Header header; uint8_t type = 0; std::string filter_mask_topic; float multiplier = 0; };
}

namespace nav2_costmap_2d {

constexpr uint8_t KEEPOUT_FILTER = 0, SPEED_FILTER_ABSOLUTE = 2;

struct Costmap2D {
  using mutex_t = std::recursive_mutex;
  static constexpr unsigned width = 60, height = 40;
  unsigned getSizeInCellsX() const { return width; }
  unsigned getSizeInCellsY() const { return height; }
  double getOriginX() const { return 0.0; }
  double getOriginY() const { return 0.0; }
  double getResolution() const { return 0.05; }
  unsigned char * getCharMap() { return costs.data(); }
  mutex_t * getMutex() { return &mutex; }
  std::vector<unsigned char> costs = std::vector<unsigned char>(width * height);
  mutex_t mutex;
};

struct Layer {
  virtual ~Layer() = default;
  bool isEnabled() const { return enabled; }
  std::string getName() const { return name; }
#if NAV2_MINOR >= 4
  std::string joinWithParentNamespace(const std::string &);
#endif
  bool enabled = true;
  std::string name;
};

struct CostmapLayer : Layer, Costmap2D {};
struct StaticLayer : CostmapLayer {};
#if NAV2_MINOR >= 5
struct InflationLayerInterface : Layer {};
struct InflationLayer : InflationLayerInterface {};
#else
struct InflationLayer : Layer {};
#endif
struct CostmapFilter : Layer {};

struct LayeredCostmap {
  double getInscribedRadius() const { return 0.2; }
  Costmap2D * getCostmap() { return &whole; }
  std::vector<std::shared_ptr<Layer>> * getPlugins() { return &layers; }
  std::vector<std::shared_ptr<Layer>> * getFilters() { return &filters; }
  Costmap2D whole;
  std::vector<std::shared_ptr<Layer>> layers, filters;
};

struct Costmap2DROS : Nav2Node {
  Costmap2DROS() { name_space = "/global_costmap"; }
  bool transformPoseToGlobalFrame(const geometry_msgs::msg::PoseStamped & given, geometry_msgs::msg::PoseStamped & placed) const {
    const auto frame = tf->frames.find(given.header.frame_id);
    placed = given;
    placed.pose.position.y += frame == tf->frames.end() ? 0.0 : frame->second.transform.translation.y;
    return frame != tf->frames.end() || given.header.frame_id == getGlobalFrameID();
  }
  Costmap2D * getCostmap() { return &layered.whole; }
  LayeredCostmap * getLayeredCostmap() { return &layered; }
  std::string getGlobalFrameID() const { return "site"; }
  std::shared_ptr<tf2_ros::Buffer> getTfBuffer() const { return tf; }
  std::vector<geometry_msgs::msg::Point> getUnpaddedRobotFootprint() const { return footprint; }
  LayeredCostmap layered;
  std::shared_ptr<tf2_ros::Buffer> tf = std::make_shared<tf2_ros::Buffer>();
  std::vector<geometry_msgs::msg::Point> footprint;
};

}  // namespace nav2_costmap_2d

namespace nav2_core {

struct GlobalPlanner {
  virtual ~GlobalPlanner() = default;
  virtual void configure(
    const Nav2Node::WeakPtr &, std::string, std::shared_ptr<tf2_ros::Buffer>,
    std::shared_ptr<nav2_costmap_2d::Costmap2DROS>) = 0;
  virtual void activate() = 0;
  virtual void deactivate() = 0;
  virtual void cleanup() = 0;
  using Stamped = geometry_msgs::msg::PoseStamped;
#if NAV2_MINOR == 1
  virtual nav_msgs::msg::Path createPlan(const Stamped &, const Stamped &) = 0;
#elif NAV2_MINOR < 5
  virtual nav_msgs::msg::Path createPlan(const Stamped &, const Stamped &, std::function<bool()>) = 0;
#else
  virtual nav_msgs::msg::Path createPlan(const Stamped &, const Stamped &, const std::vector<Stamped> &, std::function<bool()>) = 0;
#endif
};

struct PlannerException : std::runtime_error { using runtime_error::runtime_error; };
#if NAV2_MINOR > 1
struct PlannerTFError : PlannerException { using PlannerException::PlannerException; };
struct StartOutsideMapBounds : PlannerException { using PlannerException::PlannerException; };
struct GoalOutsideMapBounds : PlannerException { using PlannerException::PlannerException; };
struct StartOccupied : PlannerException { using PlannerException::PlannerException; };
struct GoalOccupied : PlannerException { using PlannerException::PlannerException; };
struct NoValidPathCouldBeFound : PlannerException { using PlannerException::PlannerException; };
struct PlannerTimedOut : PlannerException { using PlannerException::PlannerException; };
struct PlannerCancelled : PlannerException { using PlannerException::PlannerException; };
#endif

}  // namespace nav2_core

std::unique_ptr<nav2_core::GlobalPlanner> load_plugin();
#define PLUGINLIB_EXPORT_CLASS(Class, Base) \
  std::unique_ptr<Base> load_plugin() { return std::make_unique<Class>(); }
