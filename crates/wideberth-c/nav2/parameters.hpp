// ROS parameters as the texts that the C library takes and gives.

#pragma once

#include <charconv>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "rcl/arguments.h"
#include "rcl_yaml_param_parser/parser.h"
#include "rclcpp/parameter_map.hpp"
#include "rclcpp/rclcpp.hpp"
#include "wideberth.h"

namespace wideberth {

using Values = std::map<std::string, rclcpp::ParameterValue>;

// A number keeps all its digits, whatever the locale.
inline std::string spell(double number) {
  char digits[32];
  return std::string(digits, std::to_chars(digits, digits + sizeof digits, number).ptr);
}

inline std::string spell(const std::string & word) { return word; }

template <typename Item>
std::string spell(const std::vector<Item> & items) {
  std::string text;
  for (const auto & item : items) {
    text += (text.empty() ? "" : " ") + spell(item);
  }
  return text;
}

// Nothing for a parameter that is not set.
inline std::optional<std::string> to_text(const rclcpp::ParameterValue & value) {
  switch (value.get_type()) {
    case rclcpp::ParameterType::PARAMETER_NOT_SET: return std::nullopt;
    case rclcpp::ParameterType::PARAMETER_DOUBLE: return spell(value.get<double>());
    case rclcpp::ParameterType::PARAMETER_DOUBLE_ARRAY: return spell(value.get<std::vector<double>>());
    case rclcpp::ParameterType::PARAMETER_STRING_ARRAY: return spell(value.get<std::vector<std::string>>());
    default: return rclcpp::to_string(value);
  }
}

// Gives what `call` gives for these values as an array of settings, and its length.
template <typename Call>
WideberthStatus with_settings(const Values & values, Call call) {
  std::vector<std::optional<std::string>> texts;
  std::vector<WideberthSetting> settings;
  // The settings point into the texts, which therefore must not move.
  texts.reserve(values.size());
  for (const auto & [name, value] : values) {
    const auto & text = texts.emplace_back(to_text(value));
    settings.push_back({name.c_str(), text ? text->c_str() : nullptr});
  }
  return call(settings.data(), settings.size());
}

inline WideberthStatus set_parameters(WideberthPlanner * planner, WideberthNode node, const Values & values) {
  return with_settings(values, [&](const WideberthSetting * settings, size_t count) {
    return wideberth_set_parameters(planner, node, settings, count);
  });
}

// What the parameter files of this process say to the nodes that drive the robot.
inline Values driving_parameters(rclcpp::node_interfaces::NodeBaseInterface & server) {
  Values values;
  rcl_params_t * parsed = nullptr;
  const auto & arguments = server.get_context()->get_rcl_context()->global_arguments;
  if (arguments.impl == nullptr || rcl_arguments_get_param_overrides(&arguments, &parsed) != RCL_RET_OK || !parsed) {
    return values;
  }
  const std::unique_ptr<rcl_params_t, decltype(&rcl_yaml_node_struct_fini)> owner(parsed, rcl_yaml_node_struct_fini);
  const std::string space = server.get_namespace();
  for (const std::string node : {"controller_server", "velocity_smoother"}) {
    const std::string full_name = space + (space == "/" ? "" : "/") + node;
    auto of_nodes = rclcpp::parameter_map_from(parsed, full_name.c_str());
    for (const auto & parameter : of_nodes[full_name]) {
      values[node + "." + parameter.get_name()] = parameter.get_parameter_value();
    }
  }
  return values;
}

inline rclcpp::ParameterValue value_in_effect(const WideberthDescription & option) {
  if (option.value == nullptr) {
    return rclcpp::ParameterValue();
  }
  const std::string text = option.value;
  if (option.kind == WIDEBERTH_KIND_FLAG) {
    return rclcpp::ParameterValue(text == "true");
  }
  if (option.kind == WIDEBERTH_KIND_NUMBER) {
    double number = 0.0;
    std::from_chars(text.data(), text.data() + text.size(), number);
    return rclcpp::ParameterValue(number);
  }
  return rclcpp::ParameterValue(text);
}

}  // namespace wideberth
