// As much of Nav2 and pluginlib as the plugin uses.

#pragma once

#include <mutex>

#include "ros.hpp"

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
  bool enabled = true;
  std::string name;
};

struct CostmapLayer : Layer, Costmap2D {};
struct StaticLayer : CostmapLayer {};
struct InflationLayer : Layer {};
struct CostmapFilter : Layer {};

struct LayeredCostmap {
  double getInscribedRadius() const { return 0.2; }
  Costmap2D * getCostmap() { return &whole; }
  std::vector<std::shared_ptr<Layer>> * getPlugins() { return &layers; }
  std::vector<std::shared_ptr<Layer>> * getFilters() { return &filters; }
  Costmap2D whole;
  std::vector<std::shared_ptr<Layer>> layers, filters;
};

struct Costmap2DROS : rclcpp_lifecycle::LifecycleNode {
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
    const rclcpp_lifecycle::LifecycleNode::WeakPtr &, std::string, std::shared_ptr<tf2_ros::Buffer>,
    std::shared_ptr<nav2_costmap_2d::Costmap2DROS>) = 0;
  virtual void activate() = 0;
  virtual void deactivate() = 0;
  virtual void cleanup() = 0;
  virtual nav_msgs::msg::Path createPlan(
    const geometry_msgs::msg::PoseStamped &, const geometry_msgs::msg::PoseStamped &, std::function<bool()>) = 0;
};

struct PlannerException : std::runtime_error { using runtime_error::runtime_error; };
struct StartOutsideMapBounds : PlannerException { using PlannerException::PlannerException; };
struct GoalOutsideMapBounds : PlannerException { using PlannerException::PlannerException; };
struct StartOccupied : PlannerException { using PlannerException::PlannerException; };
struct GoalOccupied : PlannerException { using PlannerException::PlannerException; };
struct NoValidPathCouldBeFound : PlannerException { using PlannerException::PlannerException; };
struct PlannerTimedOut : PlannerException { using PlannerException::PlannerException; };
struct PlannerCancelled : PlannerException { using PlannerException::PlannerException; };

}  // namespace nav2_core

std::unique_ptr<nav2_core::GlobalPlanner> load_plugin();
#define PLUGINLIB_EXPORT_CLASS(Class, Base) \
  std::unique_ptr<Base> load_plugin() { return std::make_unique<Class>(); }
