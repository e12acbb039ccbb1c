// Listens to the maps, masks and sensors that feed Nav2's costmap, and keeps what came until a plan asks.

#pragma once

#include <algorithm>
#include <cmath>
#include <deque>
#include <limits>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "map_msgs/msg/occupancy_grid_update.hpp"
#include "nav2_costmap_2d/costmap_2d_ros.hpp"
#include "nav2_msgs/msg/costmap_filter_info.hpp"
#include "nav_msgs/msg/occupancy_grid.hpp"
#include "poses.hpp"
#include "release.hpp"
#include "sensor_msgs/msg/laser_scan.hpp"
#include "sensor_msgs/msg/point_cloud2.hpp"
#include "wideberth.h"

namespace wideberth {

// One topic. Its callbacks run on the costmap's thread, and never wait for a plan.
class Input : public std::enable_shared_from_this<Input> {
public:
  Input(const std::shared_ptr<nav2_costmap_2d::Costmap2DROS> & node, std::string topic)
  : node_(node), topic_(std::move(topic)), frame_(node->getGlobalFrameID()), tf_(node->getTfBuffer()), clock_(node->get_clock()) {}

  // The costmap's own node subscribes, so that names are resolved and remapped as they are for its layers.
  void listen(const WideberthInput & input) {
    const std::lock_guard lock(mutex_);
    sensor_frame_ = input.sensor_frame;
    const auto qos = input.is_latched ? latched() : rclcpp::QoS(10);
    switch (input.kind) {
      case WIDEBERTH_INPUT_KIND_MAP: subscription_ = subscribe(topic_, qos, &Input::on_grid); break;
      case WIDEBERTH_INPUT_KIND_FILTER_INFO: subscription_ = subscribe(topic_, qos, &Input::on_filter_info); break;
      case WIDEBERTH_INPUT_KIND_SCAN:
        subscription_ = subscribe(topic_, rclcpp::SensorDataQoS(), &Input::on_scan);
        break;
      case WIDEBERTH_INPUT_KIND_CLOUD:
        subscription_ = subscribe(topic_, rclcpp::SensorDataQoS(), &Input::on_cloud);
        break;
    }
    if (input.has_updates) {
      follower_ = subscribe(topic_ + "_updates", rclcpp::SystemDefaultsQoS().keep_last(100), &Input::on_update);
    }
  }

  void hand_over(WideberthPlanner * planner) {
    const std::lock_guard lock(mutex_);
    place_readings();
    for (const auto & [seconds, height, tilt] : std::exchange(placed_, {})) {
      wideberth_hear_sensor(planner, topic_.c_str(), seconds, height, tilt);
    }
    if (const char * cause = std::exchange(lost_since_, nullptr)) {
      wideberth_lose_grid(planner, topic_.c_str(), cause);
    }
    if (!grid_) {
      return;
    }
    if (std::exchange(is_grid_new_, false)) {
      // Nav2 ignores the rotation of a grid's origin.
      const auto & info = grid_->info;
      const WideberthGeometry geometry{info.width, info.height, info.resolution, {info.origin.position.x, info.origin.position.y, 0.0}};
      wideberth_hear_grid(planner, topic_.c_str(), geometry, grid_->data.data(), grid_->data.size());
    }
    const auto found = locate(grid_->header.frame_id);
    const WideberthPose frame = found ? WideberthPose{found->translation.x, found->translation.y, yaw_of(found->rotation)} : WideberthPose{};
    wideberth_place_grid(planner, topic_.c_str(), found ? &frame : nullptr);
  }

private:
  // A sensor's message that waits for its transform, and one that has been dealt with. Times are those of arrival.
  struct Waiting {
    double seconds;
    std_msgs::msg::Header header;
  };
  struct Placed {
    double seconds, height, tilt;
  };

  // Enough to tell a sensor's rate.
  static constexpr size_t most_placed = 16;
  static constexpr size_t most_waiting = 128;
  // In seconds. On a busy computer TF can lag behind every scan.
  static constexpr double longest_wait = 2.0;

  static rclcpp::QoS latched() { return rclcpp::QoS(1).transient_local().reliable(); }

  // A callback may still be queued when the plugin is cleaned up, so it does not keep a plain pointer.
  template <typename Message>
  rclcpp::SubscriptionBase::SharedPtr subscribe(
    const std::string & topic, const rclcpp::QoS & qos, void (Input::*take)(const Message &))
  {
    const auto callback = [weak = weak_from_this(), take](const Message & message) {
      if (const auto self = weak.lock()) {
        const std::lock_guard lock(self->mutex_);
        (self.get()->*take)(message);
      }
    };
    const auto node = node_.lock();
    return node ? rclcpp::create_subscription<Message>(*node, as_layers_resolve(topic, node->get_namespace()), qos, callback) : nullptr;
  }

  std::optional<geometry_msgs::msg::Transform> locate(const std::string & frame, tf2::TimePoint time = tf2::TimePointZero) const {
    // Nav2's layers take a sensor's frame without its first slash.
    const std::string name = frame.substr(frame.rfind('/', 0) == 0 ? 1 : 0);
    if (name == frame_) {
      return geometry_msgs::msg::Transform();
    }
    try {
      return tf_->lookupTransform(frame_, name, time).transform;
    } catch (const tf2::TransformException &) {
      return std::nullopt;
    }
  }

  void on_grid(const nav_msgs::msg::OccupancyGrid & grid) {
    grid_ = grid;
    is_grid_new_ = true;
  }

  void lose_grid(const char * cause) {
    if (grid_) {
      grid_.reset();
      lost_since_ = cause;
    }
  }

  void on_filter_info(const nav2_msgs::msg::CostmapFilterInfo & info) {
    if (std::exchange(mask_topic_, info.filter_mask_topic) != mask_topic_) {
      lose_grid("another topic was announced");
    }
    try {
      follower_ = subscribe(info.filter_mask_topic, latched(), &Input::on_grid);
    } catch (const rclcpp::exceptions::NameValidationError &) {
      follower_.reset();
    }
  }

  void on_update(const map_msgs::msg::OccupancyGridUpdate & update) {
    if (!grid_) {
      return;
    }
    is_grid_new_ = true;
    const size_t x = static_cast<uint32_t>(update.x), y = static_cast<uint32_t>(update.y);
    const size_t width = update.width, height = update.height, map_width = grid_->info.width;
    if (x + width > map_width || y + height > grid_->info.height || update.data.size() != width * height ||
        grid_->data.size() != map_width * grid_->info.height || update.header.frame_id != grid_->header.frame_id) {
      return lose_grid("an update did not fit it");
    }
    for (size_t row = 0; row < height; ++row) {
      std::copy_n(update.data.data() + row * width, width, grid_->data.data() + (y + row) * map_width + x);
    }
  }

  void on_scan(const sensor_msgs::msg::LaserScan & scan) {
    if (!scan.ranges.empty()) {
      on_reading(scan.header);
    }
  }

  void on_cloud(const sensor_msgs::msg::PointCloud2 & cloud) { on_reading(cloud.header); }

  void on_reading(const std_msgs::msg::Header & header) {
    waiting_.push_back({clock_->now().seconds(), header});
    place_readings();
  }

  // Nav2 drops a message unless TF can place it at its stamp.
  void place_readings() {
    for (; !waiting_.empty(); waiting_.pop_front()) {
      const auto & [seconds, header] = waiting_.front();
      const auto stamp = tf2_ros::fromMsg(header.stamp);
      const auto sensor = locate(header.frame_id, stamp);
      // Nothing holds up a message that came after one that will never be placed, such as the first before TF.
      const auto is_overtaken = [&] {
        const auto & newest = waiting_.back().header;
        return waiting_.size() > 1 && locate(newest.frame_id, tf2_ros::fromMsg(newest.stamp));
      };
      if (sensor && (sensor_frame_.empty() || locate(sensor_frame_, stamp))) {
        placed_.push_back({seconds, sensor->translation.z, tilt_of(sensor->rotation)});
      } else if (std::abs(clock_->now().seconds() - seconds) > longest_wait || waiting_.size() > most_waiting || is_overtaken()) {
        placed_.push_back({seconds, std::numeric_limits<double>::quiet_NaN(), 0.0});
      } else {
        return;
      }
      if (placed_.size() > most_placed) {
        placed_.pop_front();
      }
    }
  }

  std::weak_ptr<nav2_costmap_2d::Costmap2DROS> node_;
  std::string topic_;
  std::string frame_;
  std::shared_ptr<tf2_ros::Buffer> tf_;
  rclcpp::Clock::SharedPtr clock_;
  rclcpp::SubscriptionBase::SharedPtr subscription_;
  // To a map's updates, or to the mask that a filter's info names.
  rclcpp::SubscriptionBase::SharedPtr follower_;
  std::mutex mutex_;
  std::optional<nav_msgs::msg::OccupancyGrid> grid_;
  bool is_grid_new_ = false;
  // Why the grid that the planner has is out of date, until it has been told.
  const char * lost_since_ = nullptr;
  std::string mask_topic_;
  std::string sensor_frame_;
  std::deque<Waiting> waiting_;
  std::deque<Placed> placed_;
};

class Inputs {
public:
  // Listens to each topic that the planner names, and tells it what has come.
  void hand_over(WideberthPlanner * planner, const std::shared_ptr<nav2_costmap_2d::Costmap2DROS> & node) {
    WideberthInput wanted;
    for (size_t index = 0; wideberth_describe_input(planner, index, &wanted); ++index) {
      if (auto & input = by_topic_[wanted.topic]; !input) {
        input = std::make_shared<Input>(node, wanted.topic);
        input->listen(wanted);
      }
    }
    for (const auto & [topic, input] : by_topic_) {
      input->hand_over(planner);
    }
  }

private:
  std::map<std::string, std::shared_ptr<Input>> by_topic_;
};

}  // namespace wideberth
