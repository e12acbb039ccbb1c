// Follows the changes of a node's parameters.

#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "rclcpp/rclcpp.hpp"
#include "release.hpp"

namespace wideberth {

// Another callback may still refuse parameters that `judge` has accepted, so `take` gets only those that were set.
class ParameterWatch {
public:
  using Changes = std::vector<rclcpp::Parameter>;
  using Judge = std::function<rcl_interfaces::msg::SetParametersResult(const Changes &)>;
  using Take = std::function<void(const Changes &)>;

#if WIDEBERTH_HEARS_OF_SET_PARAMETERS
  ParameterWatch(ServerNode & node, const Judge & judge, const Take & take)
  : on_set_(node.add_on_set_parameters_callback(judge)), post_set_(node.add_post_set_parameters_callback(take)) {}

  void catch_up() {}

private:
  rclcpp::node_interfaces::OnSetParametersCallbackHandle::SharedPtr on_set_;
  rclcpp::node_interfaces::PostSetParametersCallbackHandle::SharedPtr post_set_;
#else
  // Here they are taken at once, and `catch_up` corrects those that were refused after all.
  ParameterWatch(ServerNode & node, const Judge & judge, const Take & take) : node_(node), take_(take) {
    on_set_ = node.add_on_set_parameters_callback([this, judge](const Changes & changes) {
      const auto result = judge(changes);
      if (result.successful) {
        take_(changes);
        const std::lock_guard lock(mutex_);
        for (const auto & change : changes) {
          in_doubt_.push_back(change.get_name());
        }
      }
      return result;
    });
  }

  // Its caller must hold no lock that `judge` or `take` needs.
  void catch_up() {
    std::unique_lock lock(mutex_);
    const auto names = std::exchange(in_doubt_, {});
    lock.unlock();
    Changes held;
    for (const auto & name : names) {
      held.push_back(node_.has_parameter(name) ? node_.get_parameter(name) : rclcpp::Parameter(name, rclcpp::ParameterValue()));
    }
    take_(held);
  }

private:
  ServerNode & node_;
  Take take_;
  std::mutex mutex_;
  std::vector<std::string> in_doubt_;
  rclcpp::node_interfaces::OnSetParametersCallbackHandle::SharedPtr on_set_;
#endif
};

}  // namespace wideberth
