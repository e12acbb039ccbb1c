// Drives the plugin as Nav2's planner server does.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <thread>
#include <typeinfo>

#include "stand_in/nav2.hpp"

#define CHECK(...) check((__VA_ARGS__), #__VA_ARGS__, __LINE__)

namespace {

using geometry_msgs::msg::PoseStamped;
using nav2_costmap_2d::Costmap2D;
using nav_msgs::msg::OccupancyGrid;
using rclcpp::graph;
using rclcpp::ParameterValue;
using Values = rclcpp_lifecycle::LifecycleNode::Values;
using namespace nav2_core;

#if NAV2_MINOR == 1
using StartOutsideMapBounds = PlannerException;
using GoalOutsideMapBounds = PlannerException;
using StartOccupied = PlannerException;
using GoalOccupied = PlannerException;
using NoValidPathCouldBeFound = PlannerException;
using PlannerTimedOut = PlannerException;
using BadConfiguration = pluginlib::PluginlibException;
#else
using BadConfiguration = PlannerException;
#endif

// Where the costmap's layers look for a relative topic.
const std::string relative = NAV2_MINOR >= 4 ? "/" : "/global_costmap/";

void check(bool holds, const char * condition, int line) {
  if (!holds) {
    std::printf("line %d: %s\n%s", line, condition, rclcpp::warnings.c_str());
    std::exit(1);
  }
}

PoseStamped at(double x, double y, double yaw = 0.0) {
  return {{}, {{x, y, 0.0}, {0.0, 0.0, std::sin(yaw / 2), std::cos(yaw / 2)}}};
}

const PoseStamped west = at(0.5, 0.5), east = at(2.4, 0.6, 1.0);

template <typename Expected>
bool throws(const std::function<void()> & action, const std::string & words = "") {
  try {
    action();
  } catch (const std::runtime_error & error) {
    rclcpp::warnings += error.what();
    return typeid(error) == typeid(Expected) && std::string(error.what()).find(words) != std::string::npos;
  }
  return false;
}

ParameterValue text(const std::string & words) { return ParameterValue(words); }

// A grid on the costmap's cells, in which those with a cost of 254 are occupied.
OccupancyGrid grid_of(const std::vector<unsigned char> & costs, const std::string & frame = "site") {
  OccupancyGrid grid{{0, frame}, {0.05F, Costmap2D::width, Costmap2D::height, {}}, {}};
  for (const auto cost : costs) {
    grid.data.push_back(cost == 254 ? 100 : 0);
  }
  return grid;
}

// A room of 3 x 2 m with a wall at x = 1.5, whose door is from y = 1 to 1.6.
struct Server {
  explicit Server(const Values & file = {}, const Values & costmap_file = {}) {
    for (unsigned y = 0; y < Costmap2D::height; ++y) {
      map->costs[y * Costmap2D::width + 30] = y >= 20 && y < 32 ? 0 : 254;
    }
    costmap->layered.whole.costs = map->costs;
    costmap->layered.layers = {map, std::make_shared<nav2_costmap_2d::InflationLayer>()};
    costmap->overrides = costmap_file;
    costmap->declared = {{"footprint_padding", ParameterValue(0.01)}, {"map_topic", text("/map")}};
    node->declared = {{"costmap_update_timeout", ParameterValue(0.0)}};
    set_half_width(0.2);
    node->overrides = file;
    node->overrides["GridBased.plugin"] = ParameterValue(std::string("wideberth::Planner"));
    start();
  }

  void start() {
    plugin = load_plugin();
    plugin->configure(node, "GridBased", nullptr, costmap);
    graph.publish("/map", grid_of(map->costs));
    plugin->activate();
  }

  void set_half_width(double half) { costmap->footprint = {{0.35, half}, {-0.35, half}, {-0.35, -half}, {0.35, -half}}; }

  void sense(unsigned x, unsigned y, unsigned char cost) { costmap->layered.whole.costs[y * Costmap2D::width + x] = cost; }

  nav_msgs::msg::Path plan(const PoseStamped & from, const PoseStamped & to, [[maybe_unused]] std::function<bool()> is_cancelled = nullptr) {
#if NAV2_MINOR == 1
    return plugin->createPlan(from, to);
#elif NAV2_MINOR < 5
    return plugin->createPlan(from, to, is_cancelled);
#else
    return plugin->createPlan(from, to, via, is_cancelled);
#endif
  }

  bool crosses() { return !plan(west, east, [] { return false; }).poses.empty(); }

  template <typename Expected>
  bool fails(const PoseStamped & from, const PoseStamped & to, const std::string & words = "") {
    return throws<Expected>([&] { plan(from, to); }, words);
  }

  std::vector<PoseStamped> via;
  std::shared_ptr<Nav2Node> node = std::make_shared<Nav2Node>();
  std::shared_ptr<nav2_costmap_2d::Costmap2DROS> costmap = std::make_shared<nav2_costmap_2d::Costmap2DROS>();
  std::shared_ptr<nav2_costmap_2d::StaticLayer> map = std::make_shared<nav2_costmap_2d::StaticLayer>();
  std::unique_ptr<GlobalPlanner> plugin;
};

void a_path_is_stamped_and_ends_at_the_goal() {
  const auto path = Server().plan(west, east);
  const auto & [header, last] = path.poses.back();
  CHECK(path.header.frame_id == "site" && header.frame_id == "site" && header.stamp == 7);
  CHECK(last.position.x == 2.4 && std::abs(last.orientation.z - east.pose.orientation.z) < 1e-9);
}

void failures_are_nav2s_exceptions() {
  Server server({{"GridBased.tolerance", ParameterValue(0.0)}});
  CHECK(server.fails<StartOutsideMapBounds>(at(-1, 0), east));
  CHECK(server.fails<GoalOutsideMapBounds>(west, at(9, 0)));
  CHECK(server.fails<StartOccupied>(at(1.525, 0.5), east));
  CHECK(server.fails<GoalOccupied>(west, at(1.525, 0.5)));
#if NAV2_MINOR > 1
  CHECK(throws<PlannerCancelled>([&] { server.plan(west, east, [] { return true; }); }));
  CHECK(throws<PlannerCancelled>([&] { server.plan(west, east, []() -> bool { throw 1; }); }));
#endif
  server.sense(48, 12, 254);
  CHECK(server.fails<NoValidPathCouldBeFound>(west, east));
  server.node->set_parameter({"GridBased.timeout", ParameterValue(1e-9)});
  CHECK(server.fails<PlannerTimedOut>(west, at(2.5, 1.3), "timeout"));
}

void each_call_sees_the_costmap_and_the_footprint_as_they_are() {
  Server server;
  server.sense(30, 26, 254);
  CHECK(server.fails<NoValidPathCouldBeFound>(west, east, "GridBased: no_path: the widest way"));
  server.sense(30, 26, 0);
  CHECK(server.crosses());
  server.set_half_width(0.295);
  CHECK(server.fails<NoValidPathCouldBeFound>(west, east));
}

#if NAV2_MINOR > 1
void the_costmap_is_free_during_the_search() {
  Server server;
  bool was_free = false;
  server.plan(west, east, [&] {
    std::thread([&] { was_free = std::unique_lock(server.costmap->layered.whole.mutex, std::try_to_lock).owns_lock(); }).join();
    return false;
  });
  CHECK(was_free);
}
#endif

#if NAV2_MINOR >= 5
void via_points_are_placed_by_tf_and_passed() {
  Server server;
  server.via = {at(0.6, 1.0)};
  server.via[0].header.frame_id = "shifted";
  CHECK(server.fails<PlannerTFError>(west, east, "shifted"));
  server.costmap->tf->frames["shifted"] = {{{0.0, 0.5, 0.0}, {}}};
  const auto poses = server.plan(west, east).poses;
  const auto is_there = [](const PoseStamped & pose) { return std::hypot(pose.pose.position.x - 0.6, pose.pose.position.y - 1.5) < 1e-6; };
  CHECK(std::any_of(poses.begin(), poses.end(), is_there));
}
#endif

void parameters_change_are_refused_and_outlast_a_cleanup() {
  Server server({{"GridBased.use_astar", ParameterValue(false)}, {"Other.radius", ParameterValue(0.9)}});
  CHECK(server.node->declared.at("GridBased.cost_weight").get<double>() == 4.0);
  const auto refused = server.node->set_parameter({"GridBased.radius", ParameterValue(-1.0)});
  CHECK(!refused.successful && refused.reason.find("radius") != std::string::npos && server.crosses());
  server.node->set_parameter({"GridBased.footprint_padding", ParameterValue(0.12)}, false);
  CHECK(server.crosses());
  CHECK(server.node->set_parameter({"GridBased.footprint_padding", ParameterValue(0.12)}).successful);
  CHECK(server.fails<NoValidPathCouldBeFound>(west, east));

  server.plugin->deactivate();
  server.plugin->cleanup();
  CHECK(server.node->on_set.expired());
  server.start();
  CHECK(server.fails<NoValidPathCouldBeFound>(west, east));
}

void a_bad_file_is_loud() {
  CHECK(throws<BadConfiguration>([] { Server({{"GridBased.unknown", ParameterValue(std::string("maybe"))}}); }, "maybe"));
  CHECK(throws<BadConfiguration>([] { Server({{"GridBased.raduis", ParameterValue(0.4)}}); }, "GridBased.radius"));
  CHECK(throws<BadConfiguration>([] { Server({}, {{"robot_raduis", ParameterValue(0.4)}}); }, "robot_radius"));
  Server({{"GridBased.cost_wieght", ParameterValue(0.4)}, {"GridBased.radius", text("null")}});
  CHECK(rclcpp::warnings.find("there is no option `cost_wieght`") != std::string::npos);
}

void goals_wait_for_a_sensor() {
  Server server({}, {{"obstacle_layer.observation_sources", text("scan")}, {"obstacle_layer.scan.max_obstacle_height", ParameterValue(2.0)}});
  CHECK(server.fails<PlannerTimedOut>(west, east, "the sensor on scan, which has not been heard"));
  graph.publish(relative + "scan", sensor_msgs::msg::LaserScan{{0, "laser"}});
  rclcpp::Clock::seconds += 3;
  CHECK(server.fails<PlannerTimedOut>(west, east, "TF cannot place"));
  server.costmap->tf->frames["laser"] = {};
  graph.publish(relative + "scan", sensor_msgs::msg::LaserScan{{0, "laser"}, {}});
  graph.publish(relative + "scan", sensor_msgs::msg::LaserScan{{2000, "laser"}});
  CHECK(server.fails<PlannerTimedOut>(west, east, "TF cannot place"));
  graph.publish(relative + "scan", sensor_msgs::msg::LaserScan{{0, "laser"}});
  CHECK(server.crosses());
  rclcpp::Clock::seconds += 12;
  CHECK(server.fails<PlannerTimedOut>(west, east, "which has fallen silent"));
}

void a_maps_update_holds_and_one_that_does_not_fit_is_waited_for() {
  using Update = map_msgs::msg::OccupancyGridUpdate;
  Server server({}, {{"static_layer.subscribe_to_updates", ParameterValue(true)}});
  graph.publish("/map_updates", Update{{0, "site"}, 30, 25, 1, 2, {85, 85}});
  CHECK(server.fails<NoValidPathCouldBeFound>(west, east));
  graph.publish("/map_updates", Update{{0, "site"}, -1, 25, 1, 2, {0, 0}});
  CHECK(server.fails<PlannerTimedOut>(west, east, "the map on /map to come again, since an update"));
  graph.publish("/map", grid_of(server.map->costs));
  CHECK(server.crosses());
}

void a_filters_mask_is_waited_for_and_placed_by_tf() {
  Server server({}, {{"filters", ParameterValue(std::vector<std::string>{"zones"})}, {"zones.plugin", text("KeepoutFilter")}});
  const auto filter = std::make_shared<nav2_costmap_2d::CostmapFilter>();
  filter->name = "zones";
  server.costmap->layered.filters = {filter};
  CHECK(server.fails<PlannerTimedOut>(west, east, "the keep-out mask"));
  graph.publish(relative + "costmap_filter_info", nav2_msgs::msg::CostmapFilterInfo{{}, 0, "/mask", 1.0F});
  graph.publish("/mask", grid_of(server.map->costs, "shifted"));
  CHECK(server.fails<PlannerTimedOut>(west, east, "the transform of"));
  server.costmap->tf->frames["shifted"] = {{{0.0, 0.4, 0.0}, {}}};
  CHECK(server.fails<NoValidPathCouldBeFound>(west, east, "keep-out"));
  graph.publish(relative + "costmap_filter_info", nav2_msgs::msg::CostmapFilterInfo{{}, 0, "/other", 1.0F});
  CHECK(server.fails<PlannerTimedOut>(west, east, "another topic was announced"));
  filter->enabled = false;
  CHECK(server.crosses());
}

void the_zones_are_published_for_nav2s_filters() {
  std::ofstream("zones.yaml") << "{version: 1, zones: [{name: a, kind: keep_out, polygon: [[0, 0], [1, 0], [0, 1]]}]}";
  Server server;
  CHECK(server.node->set_parameter({"GridBased.zones", text("zones.yaml")}).successful);
  const auto info = std::any_cast<nav2_msgs::msg::CostmapFilterInfo>(graph.newest.at("/GridBased/keep_out_info"));
  const auto mask = std::any_cast<OccupancyGrid>(graph.newest.at(info.filter_mask_topic));
  CHECK(mask.header.frame_id == "site" && mask.data.front() == 100 && mask.data.back() == 0);
}

void a_sites_places_are_frames_and_its_zones_hold() {
  const std::string site = "version: 1\nmap: unused.yaml\nplaces: {dock: [1.5, 0.5, 0]}\n";
  std::ofstream("site.yaml") << site;
  Server server;
  CHECK(server.node->set_parameter({"GridBased.site", text("site.yaml")}).successful && server.crosses());
  const auto frames = std::any_cast<tf2_msgs::msg::TFMessage>(graph.newest.at("/tf_static")).transforms;
  CHECK(frames.size() == 1 && frames[0].child_frame_id == "places/dock" && frames[0].transform.translation.x == 1.5);
  std::ofstream("site.yaml") << site << "zones: [{name: a, kind: keep_out, polygon: [[1.4, -9], [1.6, -9], [1.5, 99]]}]";
  CHECK(server.node->set_parameter({"GridBased.site", text("site.yaml")}).successful);
  CHECK(server.fails<NoValidPathCouldBeFound>(west, east, "`a`"));
}

void it_keeps_up_with_the_costmap_until_the_first_goal() {
  Server server;
  const auto follows = [&](double half_width) {
    graph.newest.erase("/GridBased/speed_mask");
    server.costmap->footprint.clear();
    for (int corner = 0; corner < 16; ++corner) {
      server.costmap->footprint.push_back({half_width * std::cos(corner * M_PI / 8), half_width * std::sin(corner * M_PI / 8)});
    }
    server.node->timer.lock()->callback();
    return graph.newest.count("/GridBased/speed_mask") > 0;
  };
  CHECK(follows(0.15) && server.crosses() && !follows(0.12));
  server.plugin->deactivate();
  CHECK(server.node->timer.expired());
}

}  // namespace

int main() {
  a_path_is_stamped_and_ends_at_the_goal();
  failures_are_nav2s_exceptions();
  each_call_sees_the_costmap_and_the_footprint_as_they_are();
#if NAV2_MINOR > 1
  the_costmap_is_free_during_the_search();
#endif
#if NAV2_MINOR >= 5
  via_points_are_placed_by_tf_and_passed();
#endif
  parameters_change_are_refused_and_outlast_a_cleanup();
  a_bad_file_is_loud();
  goals_wait_for_a_sensor();
  a_maps_update_holds_and_one_that_does_not_fit_is_waited_for();
  a_filters_mask_is_waited_for_and_placed_by_tf();
  the_zones_are_published_for_nav2s_filters();
  a_sites_places_are_frames_and_its_zones_hold();
  it_keeps_up_with_the_costmap_until_the_first_goal();
  std::puts("all held");
}
