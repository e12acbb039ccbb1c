// As much of rclcpp and the messages as the plugin uses.

#pragma once

#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

namespace std_msgs::msg {
struct Header { int stamp = 0; std::string frame_id; };
}

namespace geometry_msgs::msg {
struct Point { double x = 0, y = 0, z = 0; };
struct Quaternion { double x = 0, y = 0, z = 0, w = 1; };
struct Pose { Point position; Quaternion orientation; };
struct PoseStamped { std_msgs::msg::Header header; Pose pose; };
}

namespace nav_msgs::msg {
struct Path { std_msgs::msg::Header header; std::vector<geometry_msgs::msg::PoseStamped> poses; };
}

namespace rcl_interfaces::msg {
struct ParameterDescriptor { std::string description; bool dynamic_typing = false; };
struct SetParametersResult { bool successful = false; std::string reason; };
}

namespace tf2_ros {
struct Buffer {};
}

namespace rclcpp {

enum class ParameterType { PARAMETER_NOT_SET, PARAMETER_BOOL, PARAMETER_INTEGER, PARAMETER_DOUBLE, PARAMETER_STRING };

struct ParameterValue {
  ParameterValue() = default;
  template <typename T> explicit ParameterValue(T given) : value(given) {}
  ParameterType get_type() const { return static_cast<ParameterType>(value.index()); }
  template <typename T> T get() const { return std::get<T>(value); }
  bool operator!=(const ParameterValue & other) const { return value != other.value; }
  std::variant<std::monostate, bool, int, double, std::string> value;
};

inline std::string to_string(const ParameterValue & value) {
  switch (value.get_type()) {
    case ParameterType::PARAMETER_BOOL: return value.get<bool>() ? "true" : "false";
    case ParameterType::PARAMETER_INTEGER: return std::to_string(value.get<int>());
    default: return value.get<std::string>();
  }
}

struct Parameter {
  const std::string & get_name() const { return name; }
  const ParameterValue & get_parameter_value() const { return value; }
  double as_double() const { return value.get<double>(); }
  std::string name;
  ParameterValue value;
};

struct Logger {};
inline Logger get_logger(const char *) { return {}; }

inline std::string warnings;
inline void warn(const char *, const char * first, const char * second = "") {
  warnings += std::string(first) + second + "\n";
}
inline void ignore(const char *, const char *, const char * = "") {}
#define RCLCPP_WARN(logger, ...) rclcpp::warn(__VA_ARGS__)
#define RCLCPP_INFO(logger, ...) rclcpp::ignore(__VA_ARGS__)
#define RCLCPP_DEBUG(logger, ...) rclcpp::ignore(__VA_ARGS__)

struct Clock {
  using SharedPtr = std::shared_ptr<Clock>;
  int now() const { return 7; }
};

namespace node_interfaces {
struct OnSetParametersCallbackHandle {
  using SharedPtr = std::shared_ptr<OnSetParametersCallbackHandle>;
  std::function<rcl_interfaces::msg::SetParametersResult(const std::vector<Parameter> &)> callback;
};
}

}  // namespace rclcpp

namespace rclcpp_lifecycle {

struct LifecycleNode {
  using WeakPtr = std::weak_ptr<LifecycleNode>;
  using Handle = rclcpp::node_interfaces::OnSetParametersCallbackHandle;
  using Values = std::map<std::string, rclcpp::ParameterValue>;

  rclcpp::Logger get_logger() const { return {}; }
  rclcpp::Clock::SharedPtr get_clock() const { return std::make_shared<rclcpp::Clock>(); }
  const LifecycleNode * get_node_parameters_interface() const { return this; }
  const Values & get_parameter_overrides() const { return overrides; }
  bool has_parameter(const std::string & name) const { return declared.count(name) > 0; }
  rclcpp::Parameter get_parameter(const std::string & name) const { return {name, declared.at(name)}; }

  void declare_parameter(
    const std::string & name, const rclcpp::ParameterValue & value, const rcl_interfaces::msg::ParameterDescriptor &)
  {
    if (!declared.emplace(name, overrides.count(name) ? overrides.at(name) : value).second) {
      throw std::logic_error(name + " is declared twice");
    }
  }

  // As in rclcpp, the callback lasts for as long as its owner keeps the handle.
  Handle::SharedPtr add_on_set_parameters_callback(decltype(Handle::callback) callback) {
    const auto handle = std::make_shared<Handle>(Handle{callback});
    on_set = handle;
    return handle;
  }

  rcl_interfaces::msg::SetParametersResult set_parameter(const rclcpp::Parameter & parameter) {
    const auto result = on_set.lock()->callback({parameter});
    if (result.successful) {
      declared.at(parameter.name) = parameter.value;
    }
    return result;
  }

  Values overrides, declared;
  std::weak_ptr<Handle> on_set;
};

}  // namespace rclcpp_lifecycle
