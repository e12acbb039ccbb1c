// ROS parameters as the texts that the C library takes and gives.

#pragma once

#include <charconv>
#include <optional>
#include <string>

#include "rclcpp/rclcpp.hpp"
#include "wideberth.h"

namespace wideberth {

// Nothing for a parameter that is not set. Numbers keep all their digits, whatever the locale.
inline std::optional<std::string> to_text(const rclcpp::ParameterValue & value) {
  switch (value.get_type()) {
    case rclcpp::ParameterType::PARAMETER_NOT_SET:
      return std::nullopt;
    case rclcpp::ParameterType::PARAMETER_DOUBLE: {
      char digits[32];
      return std::string(digits, std::to_chars(digits, digits + sizeof digits, value.get<double>()).ptr);
    }
    default:
      return rclcpp::to_string(value);
  }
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
