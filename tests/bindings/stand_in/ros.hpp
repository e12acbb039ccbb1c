// As much of rclcpp and the messages as the plugin uses, in the version that Nav2 1.NAV2_MINOR runs on.

#pragma once

#include <any>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#define RCLCPP_VERSION_GTE(major, minor, patch) ((NAV2_MINOR == 1 ? 16 : 28) >= (major))

namespace std_msgs::msg {
struct Header { int stamp = 0; std::string frame_id; };
}

namespace geometry_msgs::msg {
struct Point { double x = 0, y = 0, z = 0; };
struct Quaternion { double x = 0, y = 0, z = 0, w = 1; };
struct Pose { Point position; Quaternion orientation; };
struct PoseStamped { std_msgs::msg::Header header; Pose pose; };
struct Transform { Point translation; Quaternion rotation; };
struct TransformStamped { Transform transform; std_msgs::msg::Header header{}; std::string child_frame_id{}; };
}

namespace tf2_msgs::msg {
struct TFMessage { std::vector<geometry_msgs::msg::TransformStamped> transforms; };
}

namespace nav_msgs::msg {
struct Path { std_msgs::msg::Header header; std::vector<geometry_msgs::msg::PoseStamped> poses; };
struct MapMetaData { float resolution = 0; uint32_t width = 0, height = 0; geometry_msgs::msg::Pose origin; };
struct OccupancyGrid { std_msgs::msg::Header header; MapMetaData info; std::vector<int8_t> data; };
}

namespace map_msgs::msg {
struct OccupancyGridUpdate { std_msgs::msg::Header header; int32_t x, y; uint32_t width, height; std::vector<int8_t> data; };
}

namespace sensor_msgs::msg {
struct LaserScan { std_msgs::msg::Header header; std::vector<float> ranges{1.0F}; };
struct PointCloud2 { std_msgs::msg::Header header; };
}

namespace rcl_interfaces::msg {
struct ParameterDescriptor { std::string description; bool dynamic_typing = false; };
struct SetParametersResult { bool successful = false; std::string reason; };
}

namespace tf2 {
using TimePoint = int;
constexpr TimePoint TimePointZero = 0;
struct TransformException {};
}

namespace tf2_ros {
inline tf2::TimePoint fromMsg(int stamp) { return stamp; }

// It knows no time after the first thousand seconds.
struct Buffer {
  geometry_msgs::msg::TransformStamped lookupTransform(const std::string &, const std::string & frame, int time) const {
    return frames.count(frame) && time < 1000 ? frames.at(frame) : throw tf2::TransformException();
  }
  std::map<std::string, geometry_msgs::msg::TransformStamped> frames;
};
}

// The parameter files of the process, which name no node here.
struct rcl_params_t {};
struct rcl_arguments_t { void * impl = nullptr; };
constexpr int RCL_RET_OK = 0;
inline int rcl_arguments_get_param_overrides(const rcl_arguments_t *, rcl_params_t **) { return RCL_RET_OK; }
inline void rcl_yaml_node_struct_fini(rcl_params_t *) {}

namespace rclcpp {

enum class ParameterType {
  PARAMETER_NOT_SET, PARAMETER_BOOL, PARAMETER_INTEGER, PARAMETER_DOUBLE, PARAMETER_STRING, PARAMETER_DOUBLE_ARRAY,
  PARAMETER_STRING_ARRAY
};

struct ParameterValue {
  ParameterValue() = default;
  template <typename T> explicit ParameterValue(T given) : value(given) {}
  ParameterType get_type() const { return static_cast<ParameterType>(value.index()); }
  template <typename T> T get() const { return std::get<T>(value); }
  bool operator!=(const ParameterValue & other) const { return value != other.value; }
  std::variant<std::monostate, bool, int, double, std::string, std::vector<double>, std::vector<std::string>> value;
};

inline std::string to_string(const ParameterValue & value) {
  switch (value.get_type()) {
    case ParameterType::PARAMETER_BOOL: return value.get<bool>() ? "true" : "false";
    case ParameterType::PARAMETER_INTEGER: return std::to_string(value.get<int>());
    default: return value.get<std::string>();
  }
}

struct Parameter {
  Parameter() = default;
  Parameter(std::string named, ParameterValue given) : name(named), value(given) {}
  const std::string & get_name() const { return name; }
  const ParameterValue & get_parameter_value() const { return value; }
  double as_double() const { return value.get<double>(); }
  std::string name;
  ParameterValue value;
};

struct TimerBase {
  using SharedPtr = std::shared_ptr<TimerBase>;
  std::function<void()> callback;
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

inline std::map<std::string, std::vector<Parameter>> parameter_map_from(const rcl_params_t *, const char *) { return {}; }

struct Time {
  operator int() const { return whole_seconds; }
  double seconds() const { return whole_seconds; }
  int whole_seconds;
};

struct Clock {
  using SharedPtr = std::shared_ptr<Clock>;
  Time now() const { return {seconds}; }
  static inline int seconds = 7;
};

struct QoS {
  explicit QoS(size_t = 0) {}
  QoS & transient_local() { return *this; }
  QoS & reliable() { return *this; }
  QoS & keep_last(size_t) { return *this; }
};
using SensorDataQoS = QoS;
using SystemDefaultsQoS = QoS;

namespace exceptions {
struct NameValidationError {};
}

// As in rclcpp, a subscription lasts for as long as its owner keeps it.
struct SubscriptionBase {
  using SharedPtr = std::shared_ptr<SubscriptionBase>;
  std::function<void(const std::any &)> callback;
};

// The topics of one graph. A message is delivered at once.
struct Graph {
  void publish(const std::string & topic, const std::any & message) {
    newest[topic] = message;
    if (const auto subscription = subscriptions[topic].lock()) {
      subscription->callback(message);
    }
  }
  std::map<std::string, std::weak_ptr<SubscriptionBase>> subscriptions;
  std::map<std::string, std::any> newest;
};
inline Graph graph;

template <typename Message>
struct Publisher {
  using SharedPtr = std::shared_ptr<Publisher>;
  void publish(const Message & message) { graph.publish(topic, message); }
  const char * get_topic_name() const { return topic.c_str(); }
  std::string topic;
};

template <typename Message, typename Node>
typename Publisher<Message>::SharedPtr create_publisher(Node &, const std::string & topic, const QoS &) {
  return std::make_shared<Publisher<Message>>(Publisher<Message>{topic[0] == '/' ? topic : "/" + topic});
}

template <typename Message, typename Node, typename Callback>
SubscriptionBase::SharedPtr create_subscription(Node & node, const std::string & topic, const QoS &, Callback callback) {
  const auto subscription = std::make_shared<SubscriptionBase>();
  subscription->callback = [callback](const std::any & message) { callback(std::any_cast<const Message &>(message)); };
  graph.subscriptions[topic[0] == '/' ? topic : node.get_namespace() + ("/" + topic)] = subscription;
  return subscription;
}

namespace node_interfaces {
struct OnSetParametersCallbackHandle {
  using SharedPtr = std::shared_ptr<OnSetParametersCallbackHandle>;
  std::function<rcl_interfaces::msg::SetParametersResult(const std::vector<Parameter> &)> callback;
};

struct PostSetParametersCallbackHandle {
  using SharedPtr = std::shared_ptr<PostSetParametersCallbackHandle>;
  std::function<void(const std::vector<Parameter> &)> callback;
};

struct NodeBaseInterface {
  const NodeBaseInterface * get_context() const { return this; }
  const NodeBaseInterface * get_rcl_context() const { return this; }
  const char * get_namespace() const { return name_space; }
  const char * name_space = "/";
  rcl_arguments_t global_arguments;
};
}

}  // namespace rclcpp

namespace rclcpp_lifecycle {

struct LifecycleNode : rclcpp::node_interfaces::NodeBaseInterface {
  using WeakPtr = std::weak_ptr<LifecycleNode>;
  using OnSet = rclcpp::node_interfaces::OnSetParametersCallbackHandle;
  using PostSet = rclcpp::node_interfaces::PostSetParametersCallbackHandle;
  using Values = std::map<std::string, rclcpp::ParameterValue>;
  struct Listed { std::vector<std::string> names; };

  rclcpp::Logger get_logger() const { return {}; }
  rclcpp::Clock::SharedPtr get_clock() const { return std::make_shared<rclcpp::Clock>(); }
  NodeBaseInterface * get_node_base_interface() { return this; }
  const LifecycleNode * get_node_parameters_interface() const { return this; }
  const Values & get_parameter_overrides() const { return overrides; }
  bool has_parameter(const std::string & name) const { return declared.count(name) > 0; }
  rclcpp::Parameter get_parameter(const std::string & name) const { return {name, declared.at(name)}; }
  bool get_parameter(const std::string & name, rclcpp::Parameter & found) const { found = get_parameter(name); return true; }
  void get_parameter(const std::string & name, double & found) const { found = has_parameter(name) ? get_parameter(name).as_double() : found; }

  Listed list_parameters(const std::vector<std::string> &, int) const {
    Listed listed;
    for (const auto & entry : declared) {
      listed.names.push_back(entry.first);
    }
    return listed;
  }

  void declare_parameter(
    const std::string & name, const rclcpp::ParameterValue & value, const rcl_interfaces::msg::ParameterDescriptor &)
  {
    if (!declared.emplace(name, overrides.count(name) ? overrides.at(name) : value).second) {
      throw std::logic_error(name + " is declared twice");
    }
  }

  // As in rclcpp, a callback lasts for as long as its owner keeps the handle.
  OnSet::SharedPtr add_on_set_parameters_callback(decltype(OnSet::callback) callback) {
    const auto handle = std::make_shared<OnSet>(OnSet{callback});
    on_set = handle;
    return handle;
  }

#if RCLCPP_VERSION_GTE(17, 0, 0)
  PostSet::SharedPtr add_post_set_parameters_callback(decltype(PostSet::callback) callback) {
    const auto handle = std::make_shared<PostSet>(PostSet{callback});
    post_set = handle;
    return handle;
  }
#endif

  // The node itself may refuse a change that the callback has accepted.
  rcl_interfaces::msg::SetParametersResult set_parameter(const rclcpp::Parameter & parameter, bool is_accepted = true) {
    const auto result = on_set.lock()->callback({parameter});
    if (result.successful && is_accepted) {
      declared.at(parameter.name) = parameter.value;
      if (const auto handle = post_set.lock()) {
        handle->callback({parameter});
      }
    }
    return result;
  }

  template <typename Period>
  rclcpp::TimerBase::SharedPtr create_wall_timer(Period, std::function<void()> callback) {
    const auto made = std::make_shared<rclcpp::TimerBase>(rclcpp::TimerBase{callback});
    timer = made;
    return made;
  }

  Values overrides, declared;
  std::weak_ptr<rclcpp::TimerBase> timer;
  std::weak_ptr<OnSet> on_set;
  std::weak_ptr<PostSet> post_set;
};

}  // namespace rclcpp_lifecycle
