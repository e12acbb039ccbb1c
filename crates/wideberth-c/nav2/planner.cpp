// Wideberth as a planner plugin of Nav2's. It only translates: the C library decides everything.

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "costmap.hpp"
#include "inputs.hpp"
#include "parameter_watch.hpp"
#include "parameters.hpp"
#include "pluginlib/class_list_macros.hpp"
#include "places.hpp"
#include "poses.hpp"
#include "release.hpp"
#include "wideberth.h"
#include "zone_masks.hpp"

namespace wideberth {
namespace {

// By their names without the plugin's.
using Options = Values;

// An exception must not pass through the library, so one counts as a request to stop.
bool should_stop(void * cancel_checker) noexcept {
  try {
    const auto & is_cancelled = *static_cast<std::function<bool()> *>(cancel_checker);
    return is_cancelled && is_cancelled();
  } catch (...) {
    return true;
  }
}

[[noreturn]] void throw_for(WideberthStatus status, const std::string & message) {
  switch (status) {
    case WIDEBERTH_STATUS_START_OUTSIDE_MAP: throw WIDEBERTH_EXCEPTION(StartOutsideMapBounds)(message);
    case WIDEBERTH_STATUS_GOAL_OUTSIDE_MAP: throw WIDEBERTH_EXCEPTION(GoalOutsideMapBounds)(message);
    case WIDEBERTH_STATUS_START_BLOCKED: throw WIDEBERTH_EXCEPTION(StartOccupied)(message);
    case WIDEBERTH_STATUS_GOAL_BLOCKED: throw WIDEBERTH_EXCEPTION(GoalOccupied)(message);
    case WIDEBERTH_STATUS_NO_PATH: throw WIDEBERTH_EXCEPTION(NoValidPathCouldBeFound)(message);
    case WIDEBERTH_STATUS_TIMEOUT: throw WIDEBERTH_EXCEPTION(PlannerTimedOut)(message);
    case WIDEBERTH_STATUS_CANCELLED: throw WIDEBERTH_EXCEPTION(PlannerCancelled)(message);
    default: throw nav2_core::PlannerException(message);
  }
}

}  // namespace

class Planner : public GlobalPlanner {
public:
  void configure(
    const ServerNode::WeakPtr & parent, std::string name, std::shared_ptr<tf2_ros::Buffer>,
    std::shared_ptr<nav2_costmap_2d::Costmap2DROS> costmap) override
  {
    name_ = name;
    parent_ = parent;
    costmap_ = costmap;
    try {
      set_up(*parent.lock());
    } catch (const nav2_core::PlannerException & error) {
      throw WIDEBERTH_BAD_CONFIGURATION(error.what());
    }
  }

  // The first goal need not pay for the costmap's inflation. The map often comes a moment after
  // this call, so the plugin keeps up with the costmap until that goal.
  void activate() override {
    const std::lock_guard lock(mutex_);
    if (!warm_up()) {
      RCLCPP_WARN(logger_, "%s", message().c_str());
    }
    log_notices();
    has_planned_ = false;
    if (const auto node = parent_.lock()) {
      warming_ = node->create_wall_timer(std::chrono::milliseconds(500), [this] {
        if (const std::unique_lock idle(mutex_, std::try_to_lock); idle && !has_planned_) {
          warm_up();
        }
      });
    }
  }

  void deactivate() override { warming_.reset(); }

  void cleanup() override {
    warming_.reset();
    parameter_watch_.reset();
    const std::lock_guard lock(mutex_);
    inputs_ = {};
    zone_masks_.reset();
    places_.reset();
    planner_.reset();
    costmap_.reset();
  }

private:
  void set_up(ServerNode & node) {
    logger_ = node.get_logger();
    clock_ = node.get_clock();
    planner_.reset(wideberth_planner_new_for_nav2(name_.c_str()));
    if (!planner_) {
      throw nav2_core::PlannerException("`" + name_ + "` cannot be the name of a planner");
    }
    node.get_parameter("costmap_update_timeout", patience_);
    const Values overrides = node.get_node_parameters_interface()->get_parameter_overrides();
    check(set_parameters(planner_.get(), WIDEBERTH_NODE_SERVER, overrides));
    check(set_parameters(planner_.get(), WIDEBERTH_NODE_DRIVING, driving_parameters(*node.get_node_base_interface())));
    // Beside Nav2's defaults, a misspelt key of the files would not stand out.
    check(set_parameters(planner_.get(), WIDEBERTH_NODE_COSTMAP, costmap_->get_node_parameters_interface()->get_parameter_overrides()));
    check(copy_parameters(planner_.get(), *costmap_));
    // The robot comes first, since options such as `drive` are checked against it. Any fault is found again below.
    copy_costmap(planner_.get(), *costmap_);

    Options from_files;
    for (const auto & [parameter, value] : overrides) {
      add_if_ours(from_files, parameter, value);
    }
    check(offer(wideberth_set_options, from_files));
    check(offer(wideberth_set_options, declare(node, from_files)));
    log_notices();
    inputs_.hand_over(planner_.get(), costmap_);
    zone_masks_.emplace(node, name_);
    places_.emplace(node);
    parameter_watch_.emplace(
      node, [this](const auto & changes) { return judge(changes); }, [this](const auto & changes) { take(changes); });
  }

  bool warm_up() { return catch_up() == WIDEBERTH_STATUS_OK && wideberth_prepare(planner_.get()) == WIDEBERTH_STATUS_OK; }

  nav_msgs::msg::Path plan(const Pose & start, const std::vector<Pose> & via, const Pose & goal, CancelChecker cancel_checker) override {
    parameter_watch_->catch_up();
    const std::vector<WideberthPose> waypoints = in_the_costmaps_frame(via);
    const std::lock_guard lock(mutex_);
    has_planned_ = true;
    wait_for_inputs(cancel_checker);
    log_notices();
    WideberthPath * found = nullptr;
    check(wideberth_plan_via(
      planner_.get(), from_message(start.pose), waypoints.data(), waypoints.size(), from_message(goal.pose), should_stop,
      &cancel_checker, &found));
    const std::unique_ptr<WideberthPath, decltype(&wideberth_path_free)> owner(found, wideberth_path_free);
    RCLCPP_DEBUG(logger_, "%s", message().c_str());

    nav_msgs::msg::Path path;
    path.header = header();
    const WideberthPose * poses = wideberth_path_poses(found);
    path.poses.resize(wideberth_path_size(found));
    for (size_t index = 0; index < path.poses.size(); ++index) {
      path.poses[index].header = path.header;
      path.poses[index].pose = to_message(poses[index]);
    }
    return path;
  }

  // The planner server transforms only the start and the goal.
  std::vector<WideberthPose> in_the_costmaps_frame(const std::vector<Pose> & poses) const {
    std::vector<WideberthPose> placed;
    for (const Pose & given : poses) {
      Pose pose = given;
      if (!given.header.frame_id.empty() && !costmap_->transformPoseToGlobalFrame(given, pose)) {
        throw WIDEBERTH_EXCEPTION(PlannerTFError)(name_ + ": TF cannot place a via-point in the frame " + given.header.frame_id);
      }
      placed.push_back(from_message(pose.pose));
    }
    return placed;
  }

  std_msgs::msg::Header header() const {
    std_msgs::msg::Header made;
    made.frame_id = costmap_->getGlobalFrameID();
    made.stamp = clock_->now();
    return made;
  }

  // Gives the library all that has changed in Nav2, and Nav2 the zones.
  WideberthStatus catch_up() {
    copy_parameters(planner_.get(), *costmap_);
    inputs_.hand_over(planner_.get(), costmap_);
    const WideberthStatus status = copy_costmap(planner_.get(), *costmap_);
    zone_masks_->publish(planner_.get(), header());
    places_->publish(planner_.get(), header());
    return status;
  }

  // It waits as long as the planner server does for its costmap, and then names what is missing.
  void wait_for_inputs(std::function<bool()> & cancel_checker) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(patience_);
    while (true) {
      check(catch_up());
      const WideberthStatus status = wideberth_check_inputs(planner_.get(), clock_->now().seconds());
      if (status != WIDEBERTH_STATUS_TIMEOUT || std::chrono::steady_clock::now() >= deadline) {
        return check(status);
      }
      if (should_stop(&cancel_checker)) {
        throw_for(WIDEBERTH_STATUS_CANCELLED, message());
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
  }
  std::string message() const { return name_ + ": " + wideberth_message(planner_.get()); }

  // The planner server logs the exception's text, and turns its type into the goal's error code.
  void check(WideberthStatus status) const {
    if (status != WIDEBERTH_STATUS_OK) {
      throw_for(status, message());
    }
  }

  void log_notices() {
    bool is_warning = false;
    while (const char * notice = wideberth_next_notice(planner_.get(), &is_warning)) {
      if (is_warning) {
        RCLCPP_WARN(logger_, "%s: %s", name_.c_str(), notice);
      } else {
        RCLCPP_INFO(logger_, "%s: %s", name_.c_str(), notice);
      }
    }
  }

  void add_if_ours(Options & options, const std::string & parameter, const rclcpp::ParameterValue & value) const {
    const std::string prefix = name_ + ".";
    if (parameter.rfind(prefix, 0) == 0 && parameter != prefix + "plugin") {
      options[parameter.substr(prefix.size())] = value;
    }
  }

  Options ours(const std::vector<rclcpp::Parameter> & parameters) const {
    Options options;
    for (const auto & parameter : parameters) {
      add_if_ours(options, parameter.get_name(), parameter.get_parameter_value());
    }
    return options;
  }

  // `call` checks or sets the options.
  WideberthStatus offer(decltype(&wideberth_set_options) call, const Options & options) {
    return with_settings(options, [&](const WideberthSetting * settings, size_t count) {
      return call(planner_.get(), settings, count);
    });
  }

  // Declares a parameter for each option and each key of the files. Gives those that were changed
  // while an earlier configuration ran, since the node keeps them over a cleanup.
  Options declare(ServerNode & node, Options values) {
    std::map<std::string, std::string> help;
    WideberthDescription option;
    for (size_t index = 0; wideberth_describe_option(planner_.get(), index, &option); ++index) {
      values.emplace(option.name, value_in_effect(option));
      help[option.name] = option.help;
    }
    Options changed;
    for (const auto & [name, value] : values) {
      const std::string parameter = name_ + "." + name;
      if (!node.has_parameter(parameter)) {
        rcl_interfaces::msg::ParameterDescriptor descriptor;
        descriptor.description = help[name];
        descriptor.dynamic_typing = true;
        node.declare_parameter(parameter, value, descriptor);
      } else if (const auto kept = node.get_parameter(parameter).get_parameter_value(); kept != value) {
        changed[name] = kept;
      }
    }
    return changed;
  }

  rcl_interfaces::msg::SetParametersResult judge(const std::vector<rclcpp::Parameter> & parameters) {
    rcl_interfaces::msg::SetParametersResult result;
    result.successful = true;
    if (const Options options = ours(parameters); !options.empty()) {
      const std::lock_guard lock(mutex_);
      result.successful = offer(wideberth_check_options, options) == WIDEBERTH_STATUS_OK;
      result.reason = result.successful ? "" : message();
    }
    return result;
  }

  void take(const std::vector<rclcpp::Parameter> & parameters) {
    if (const Options options = ours(parameters); !options.empty()) {
      const std::lock_guard lock(mutex_);
      if (offer(wideberth_set_options, options) != WIDEBERTH_STATUS_OK || catch_up() != WIDEBERTH_STATUS_OK) {
        RCLCPP_WARN(logger_, "%s", message().c_str());
      }
      log_notices();
    }
  }

  std::string name_;
  // In seconds.
  double patience_ = 1.0;
  rclcpp::Logger logger_ = rclcpp::get_logger("wideberth");
  rclcpp::Clock::SharedPtr clock_;
  std::shared_ptr<nav2_costmap_2d::Costmap2DROS> costmap_;
  // Parameters are set on another thread than the one that plans.
  std::mutex mutex_;
  std::unique_ptr<WideberthPlanner, decltype(&wideberth_planner_free)> planner_{nullptr, wideberth_planner_free};
  Inputs inputs_;
  std::optional<ZoneMasks> zone_masks_;
  std::optional<Places> places_;
  ServerNode::WeakPtr parent_;
  rclcpp::TimerBase::SharedPtr warming_;
  bool has_planned_ = false;
  std::optional<ParameterWatch> parameter_watch_;
};

}  // namespace wideberth

PLUGINLIB_EXPORT_CLASS(wideberth::Planner, nav2_core::GlobalPlanner)
