// Wideberth as a planner plugin of Nav2's. It only translates: the C library decides everything.

#include <cmath>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "costmap.hpp"
#include "nav2_core/global_planner.hpp"
#include "nav2_core/planner_exceptions.hpp"
#include "parameters.hpp"
#include "pluginlib/class_list_macros.hpp"
#include "wideberth.h"

namespace wideberth {
namespace {

using geometry_msgs::msg::PoseStamped;
// By their names without the plugin's.
using Options = std::map<std::string, rclcpp::ParameterValue>;

WideberthPose from_message(const PoseStamped & stamped) {
  const auto & [x, y, z, w] = stamped.pose.orientation;
  const double yaw = std::atan2(2.0 * (w * z + x * y), w * w + x * x - y * y - z * z);
  return {stamped.pose.position.x, stamped.pose.position.y, yaw};
}

PoseStamped to_message(const WideberthPose & pose, const std_msgs::msg::Header & header) {
  PoseStamped stamped;
  stamped.header = header;
  stamped.pose.position.x = pose.x;
  stamped.pose.position.y = pose.y;
  stamped.pose.orientation.z = std::sin(pose.yaw / 2.0);
  stamped.pose.orientation.w = std::cos(pose.yaw / 2.0);
  return stamped;
}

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
    case WIDEBERTH_STATUS_START_OUTSIDE_MAP: throw nav2_core::StartOutsideMapBounds(message);
    case WIDEBERTH_STATUS_GOAL_OUTSIDE_MAP: throw nav2_core::GoalOutsideMapBounds(message);
    case WIDEBERTH_STATUS_START_BLOCKED: throw nav2_core::StartOccupied(message);
    case WIDEBERTH_STATUS_GOAL_BLOCKED: throw nav2_core::GoalOccupied(message);
    case WIDEBERTH_STATUS_NO_PATH: throw nav2_core::NoValidPathCouldBeFound(message);
    case WIDEBERTH_STATUS_TIMEOUT: throw nav2_core::PlannerTimedOut(message);
    case WIDEBERTH_STATUS_CANCELLED: throw nav2_core::PlannerCancelled(message);
    default: throw nav2_core::PlannerException(message);
  }
}

}  // namespace

class Planner : public nav2_core::GlobalPlanner {
public:
  void configure(
    const rclcpp_lifecycle::LifecycleNode::WeakPtr & parent, std::string name, std::shared_ptr<tf2_ros::Buffer>,
    std::shared_ptr<nav2_costmap_2d::Costmap2DROS> costmap) override
  {
    const auto node = parent.lock();
    name_ = name;
    logger_ = node->get_logger();
    clock_ = node->get_clock();
    costmap_ = costmap;
    planner_.reset(wideberth_planner_new_for_nav2(name.c_str()));
    if (!planner_) {
      throw nav2_core::PlannerException("`" + name + "` cannot be the name of a planner");
    }
    // The robot comes first, since options such as `drive` are checked against it.
    copy_costmap(planner_.get(), *costmap_);

    Options from_files;
    for (const auto & [parameter, value] : node->get_node_parameters_interface()->get_parameter_overrides()) {
      add_if_ours(from_files, parameter, value);
    }
    check(set(from_files));
    check(set(declare(*node, from_files)));
    log_notices();
    on_set_ = node->add_on_set_parameters_callback([this](const auto & changes) { return change(changes); });
  }

  // The costmap is active by now, so the first goal need not pay for its inflation.
  void activate() override {
    const std::lock_guard lock(mutex_);
    if (copy_costmap(planner_.get(), *costmap_) != WIDEBERTH_STATUS_OK ||
        wideberth_prepare(planner_.get()) != WIDEBERTH_STATUS_OK) {
      RCLCPP_WARN(logger_, "%s", message().c_str());
    }
    log_notices();
  }

  void deactivate() override {}

  void cleanup() override {
    on_set_.reset();
    const std::lock_guard lock(mutex_);
    planner_.reset();
    costmap_.reset();
  }

  nav_msgs::msg::Path createPlan(
    const PoseStamped & start, const PoseStamped & goal, std::function<bool()> cancel_checker) override
  {
    const std::lock_guard lock(mutex_);
    check(copy_costmap(planner_.get(), *costmap_));
    log_notices();
    WideberthPath * found = nullptr;
    check(wideberth_plan(planner_.get(), from_message(start), from_message(goal), should_stop, &cancel_checker, &found));
    const std::unique_ptr<WideberthPath, decltype(&wideberth_path_free)> owner(found, wideberth_path_free);
    RCLCPP_DEBUG(logger_, "%s", message().c_str());

    nav_msgs::msg::Path path;
    path.header.frame_id = costmap_->getGlobalFrameID();
    path.header.stamp = clock_->now();
    const WideberthPose * poses = wideberth_path_poses(found);
    const size_t size = wideberth_path_size(found);
    path.poses.reserve(size);
    for (size_t index = 0; index < size; ++index) {
      path.poses.push_back(to_message(poses[index], path.header));
    }
    return path;
  }

private:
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

  WideberthStatus set(const Options & options) {
    std::vector<std::optional<std::string>> texts;
    std::vector<WideberthSetting> settings;
    // The settings point into the texts, which therefore must not move.
    texts.reserve(options.size());
    for (const auto & [name, value] : options) {
      const auto & text = texts.emplace_back(to_text(value));
      settings.push_back({name.c_str(), text ? text->c_str() : nullptr});
    }
    return wideberth_set_options(planner_.get(), settings.data(), settings.size());
  }

  // Declares a parameter for each option and each key of the files. Gives those that were changed
  // while an earlier configuration ran, since the node keeps them over a cleanup.
  Options declare(rclcpp_lifecycle::LifecycleNode & node, Options values) {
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

  rcl_interfaces::msg::SetParametersResult change(const std::vector<rclcpp::Parameter> & parameters) {
    Options options;
    for (const auto & parameter : parameters) {
      add_if_ours(options, parameter.get_name(), parameter.get_parameter_value());
    }
    rcl_interfaces::msg::SetParametersResult result;
    result.successful = true;
    if (!options.empty()) {
      const std::lock_guard lock(mutex_);
      result.successful = set(options) == WIDEBERTH_STATUS_OK;
      result.reason = result.successful ? "" : message();
      log_notices();
    }
    return result;
  }

  std::string name_;
  rclcpp::Logger logger_ = rclcpp::get_logger("wideberth");
  rclcpp::Clock::SharedPtr clock_;
  std::shared_ptr<nav2_costmap_2d::Costmap2DROS> costmap_;
  // Parameters are set on another thread than the one that plans.
  std::mutex mutex_;
  std::unique_ptr<WideberthPlanner, decltype(&wideberth_planner_free)> planner_{nullptr, wideberth_planner_free};
  rclcpp::node_interfaces::OnSetParametersCallbackHandle::SharedPtr on_set_;
};

}  // namespace wideberth

PLUGINLIB_EXPORT_CLASS(wideberth::Planner, nav2_core::GlobalPlanner)
