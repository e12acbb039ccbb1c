// Hands Nav2's costmap to the C library.

#pragma once

#include <mutex>
#include <vector>

#include "nav2_costmap_2d/costmap_2d_ros.hpp"
#include "nav2_costmap_2d/inflation_layer.hpp"
#include "nav2_costmap_2d/static_layer.hpp"
#include "wideberth.h"

namespace wideberth {

inline bool lie_alike(const nav2_costmap_2d::Costmap2D & one, const nav2_costmap_2d::Costmap2D & other) {
  return one.getSizeInCellsX() == other.getSizeInCellsX() && one.getSizeInCellsY() == other.getSizeInCellsY() &&
         one.getOriginX() == other.getOriginX() && one.getOriginY() == other.getOriginY() &&
         one.getResolution() == other.getResolution();
}

inline WideberthStatus copy_costmap(WideberthPlanner * planner, nav2_costmap_2d::Costmap2DROS & node) {
  using Lock = std::unique_lock<nav2_costmap_2d::Costmap2D::mutex_t>;
  WideberthCostmap costmap{};
  std::vector<WideberthPoint> footprint;
  for (const auto & corner : node.getUnpaddedRobotFootprint()) {
    footprint.push_back({corner.x, corner.y});
  }
  costmap.footprint = footprint.data();
  costmap.footprint_size = footprint.size();
  costmap.footprint_padding = node.get_parameter("footprint_padding").as_double();

  // The whole before a layer, which is the order in which Nav2's own update locks them.
  auto & whole = *node.getCostmap();
  const Lock whole_lock(*whole.getMutex());
  Lock map_lock;
  costmap.geometry = {
    whole.getSizeInCellsX(), whole.getSizeInCellsY(), whole.getResolution(), {whole.getOriginX(), whole.getOriginY(), 0.0}};
  costmap.costs = whole.getCharMap();
  costmap.inscribed_radius = node.getLayeredCostmap()->getInscribedRadius();
  for (const auto & layer : *node.getLayeredCostmap()->getPlugins()) {
    auto * map = dynamic_cast<nav2_costmap_2d::StaticLayer *>(layer.get());
    if (map != nullptr && costmap.map_costs == nullptr) {
      map_lock = Lock(*map->getMutex());
      costmap.map_costs = lie_alike(*map, whole) ? map->getCharMap() : nullptr;
    }
    auto * inflation = dynamic_cast<nav2_costmap_2d::InflationLayer *>(layer.get());
    if (inflation != nullptr && inflation->isEnabled() && inflation->getInflationRadius() > costmap.inflation_radius) {
      costmap.inflation_radius = inflation->getInflationRadius();
      costmap.cost_scaling_factor = inflation->getCostScalingFactor();
    }
  }
  return wideberth_set_costmap(planner, &costmap);
}

}  // namespace wideberth
