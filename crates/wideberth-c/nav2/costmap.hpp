// Hands Nav2's costmap and its parameters to the C library.

#pragma once

#include <mutex>
#include <vector>

#include "nav2_costmap_2d/costmap_2d_ros.hpp"
#include "nav2_costmap_2d/costmap_filters/costmap_filter.hpp"
#include "nav2_costmap_2d/costmap_layer.hpp"
#include "nav2_costmap_2d/static_layer.hpp"
#include "parameters.hpp"
#include "release.hpp"
#include "wideberth.h"

namespace wideberth {

inline bool lie_alike(const nav2_costmap_2d::Costmap2D & one, const nav2_costmap_2d::Costmap2D & other) {
  return one.getSizeInCellsX() == other.getSizeInCellsX() && one.getSizeInCellsY() == other.getSizeInCellsY() &&
         one.getOriginX() == other.getOriginX() && one.getOriginY() == other.getOriginY() &&
         one.getResolution() == other.getResolution();
}

// The files' keys count even if Nav2 has not declared them, since one may be ours.
inline WideberthStatus copy_parameters(WideberthPlanner * planner, nav2_costmap_2d::Costmap2DROS & node) {
  Values values = node.get_node_parameters_interface()->get_parameter_overrides();
  for (const auto & name : node.list_parameters({}, 0).names) {
    if (rclcpp::Parameter parameter; node.get_parameter(name, parameter)) {
      values[name] = parameter.get_parameter_value();
    }
  }
  // A service can switch a filter without its parameter.
  for (const auto * layers : {node.getLayeredCostmap()->getPlugins(), node.getLayeredCostmap()->getFilters()}) {
    for (const auto & layer : *layers) {
      if (dynamic_cast<const nav2_costmap_2d::CostmapFilter *>(layer.get()) != nullptr) {
        values[layer->getName() + ".enabled"] = rclcpp::ParameterValue(layer->isEnabled());
      }
    }
  }
  return set_parameters(planner, WIDEBERTH_NODE_COSTMAP, values);
}

// The costs of each layer that may mark obstacles, or null where they cannot be read.
inline std::vector<const uint8_t *> marking_layers(nav2_costmap_2d::LayeredCostmap & layered) {
  std::vector<const uint8_t *> grids;
  for (const auto * layers : {layered.getPlugins(), layered.getFilters()}) {
    for (const auto & layer : *layers) {
      auto * own = dynamic_cast<nav2_costmap_2d::CostmapLayer *>(layer.get());
      if (own != nullptr && !own->isEnabled()) {
        continue;
      }
      if (own != nullptr && lie_alike(*own, *layered.getCostmap())) {
        grids.push_back(own->getCharMap());
      } else if (
        dynamic_cast<AnyInflationLayer *>(layer.get()) == nullptr &&
        dynamic_cast<nav2_costmap_2d::CostmapFilter *>(layer.get()) == nullptr &&
        dynamic_cast<nav2_costmap_2d::StaticLayer *>(layer.get()) == nullptr) {
        grids.push_back(nullptr);
      }
    }
  }
  return grids;
}

inline WideberthStatus copy_costmap(WideberthPlanner * planner, nav2_costmap_2d::Costmap2DROS & node) {
  WideberthCostmap costmap{};
  std::vector<WideberthPoint> footprint;
  for (const auto & corner : node.getUnpaddedRobotFootprint()) {
    footprint.push_back({corner.x, corner.y});
  }
  costmap.footprint = footprint.data();
  costmap.footprint_size = footprint.size();
  costmap.footprint_padding = node.get_parameter("footprint_padding").as_double();

  // Nav2 holds this lock while it updates or resizes any layer.
  auto & whole = *node.getCostmap();
  const std::lock_guard lock(*whole.getMutex());
  costmap.geometry = {
    whole.getSizeInCellsX(), whole.getSizeInCellsY(), whole.getResolution(), {whole.getOriginX(), whole.getOriginY(), 0.0}};
  costmap.costs = whole.getCharMap();
  costmap.inscribed_radius = node.getLayeredCostmap()->getInscribedRadius();
  const auto layers = marking_layers(*node.getLayeredCostmap());
  return wideberth_set_layered_costmap(planner, &costmap, layers.data(), layers.size());
}

}  // namespace wideberth
