// Wideberth plans paths on which a robot touches nothing, or says why there is none.
//
// A pointer must be NULL or point to what its function says. NULL is an error unless it is said to be
// allowed. Strings are UTF-8 and end with a zero. Wideberth keeps none of the caller's memory, and a
// string that it hands out lasts until the next call on that planner.
//
// Generated from the Rust source by `WIDEBERTH_WRITE=1 cargo test -p wideberth-c`.

#ifndef WIDEBERTH_H
#define WIDEBERTH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// What an option's value spells.
typedef enum WideberthKind {
  // "true" or "false".
  WIDEBERTH_KIND_FLAG = 0,
  // A number, with a full stop in any locale.
  WIDEBERTH_KIND_NUMBER = 1,
  // Anything else.
  WIDEBERTH_KIND_TEXT = 2,
} WideberthKind;

// How a call ended. `wideberth_message` says more. A later release may add values.
typedef enum WideberthStatus {
  // It did what was asked.
  WIDEBERTH_STATUS_OK = 0,
  // An argument, an option or a file cannot be used.
  WIDEBERTH_STATUS_INVALID_INPUT = 1,
  // The start is not on the map.
  WIDEBERTH_STATUS_START_OUTSIDE_MAP = 2,
  // The goal is not on the map.
  WIDEBERTH_STATUS_GOAL_OUTSIDE_MAP = 3,
  // The map itself blocks the start.
  WIDEBERTH_STATUS_START_BLOCKED = 4,
  // The map itself blocks the goal.
  WIDEBERTH_STATUS_GOAL_BLOCKED = 5,
  // There is no way, or an obstacle that only a sensor has seen blocks an end.
  WIDEBERTH_STATUS_NO_PATH = 6,
  // The `timeout` has passed.
  WIDEBERTH_STATUS_TIMEOUT = 7,
  // The caller's function asked to stop.
  WIDEBERTH_STATUS_CANCELLED = 8,
  // A bug in Wideberth. The planner has dropped its map, and works again once it has one.
  WIDEBERTH_STATUS_INTERNAL_ERROR = 9,
} WideberthStatus;

// A node of Nav2's whose parameters bear on the planner.
typedef enum WideberthNode {
  // The planner server.
  WIDEBERTH_NODE_SERVER = 0,
  // The global costmap.
  WIDEBERTH_NODE_COSTMAP = 1,
  // The controller server and the velocity smoother. Each name begins with its node's, and a full stop.
  WIDEBERTH_NODE_DRIVING = 2,
} WideberthNode;

// The type of a topic that feeds Nav2's costmap.
typedef enum WideberthInputKind {
  // An `OccupancyGrid`.
  WIDEBERTH_INPUT_KIND_MAP = 0,
  // A `CostmapFilterInfo`, which names the topic of a keep-out mask.
  WIDEBERTH_INPUT_KIND_FILTER_INFO = 1,
  // A `LaserScan`.
  WIDEBERTH_INPUT_KIND_SCAN = 2,
  // A `PointCloud2`.
  WIDEBERTH_INPUT_KIND_CLOUD = 3,
} WideberthInputKind;

// A path. It does not depend on the planner that made it.
typedef struct WideberthPath WideberthPath;

// A map, a robot's options, and the memory of the searches. One thread may use it at a time.
typedef struct WideberthPlanner WideberthPlanner;

// An option, and the value in effect.
typedef struct WideberthDescription {
  const char *name;
  const char *help;
  enum WideberthKind kind;
  // NULL while Nav2's costmap decides it.
  const char *value;
} WideberthDescription;

// An option's name, and its value as text, such as "0.3", "true" or "avoid".
typedef struct WideberthSetting {
  const char *name;
  // For a planner in Nav2, NULL takes back what was set.
  const char *value;
} WideberthSetting;

// A position in metres, and a heading in radians.
typedef struct WideberthPose {
  double x;
  double y;
  // In a start, a waypoint or a goal, NaN lets the robot face any way.
  double yaw;
} WideberthPose;

// A grid's size and place, as in a `nav_msgs/OccupancyGrid`.
typedef struct WideberthGeometry {
  size_t width;
  size_t height;
  // The side of a cell, in metres.
  double resolution;
  // The outer corner of the first cell.
  struct WideberthPose origin;
} WideberthGeometry;

// Says whether to give up. It is called now and then on the thread that plans, and must neither
// throw nor use the planner.
typedef bool (*WideberthShouldStop)(void *context);

// A corner of a footprint, in metres, with x forward.
typedef struct WideberthPoint {
  double x;
  double y;
} WideberthPoint;

// A costmap of Nav2's, and its robot.
typedef struct WideberthCostmap {
  struct WideberthGeometry geometry;
  // A cost for each cell, row 0 first. 254 is an obstacle, and 255 is unknown.
  const uint8_t *costs;
  // The same for the static layer alone, or NULL. Its walls and unknown cells hold where
  // inflation has overwritten them. Other obstacles count as sensed.
  const uint8_t *map_costs;
  // The corners without padding.
  const struct WideberthPoint *footprint;
  size_t footprint_size;
  double footprint_padding;
  // The inflation layer's values. Costs past what they explain count as terrain.
  double inscribed_radius;
  // 0 if there is no inflation layer.
  double inflation_radius;
  double cost_scaling_factor;
} WideberthCostmap;

// A topic that feeds Nav2's costmap, as the costmap's node names it.
typedef struct WideberthInput {
  enum WideberthInputKind kind;
  const char *topic;
  // Whether Nav2 subscribes with transient local durability.
  bool is_latched;
  // Whether Nav2 also subscribes to the map's updates.
  bool has_updates;
  // A further frame that TF must know for a sensor's message; empty if there is none.
  const char *sensor_frame;
} WideberthInput;

// The zones of one kind, as a mask for a filter of Nav2's.
typedef struct WideberthZoneMask {
  struct WideberthGeometry geometry;
  const int8_t *values;
  // The metres a second that a value of 1 stands for; 0 in the mask of the keep-out zones.
  double speed_unit;
} WideberthZoneMask;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// A planner with the command line's defaults, and no map. Its paths do not depend on earlier ones.
struct WideberthPlanner *wideberth_planner_new(void);

// A planner with the defaults of the Nav2 plugin, which messages call `name`. It stays on its last
// route to a goal. NULL if `name` cannot be a plugin's.
struct WideberthPlanner *wideberth_planner_new_for_nav2(const char *name);

// Frees a planner. NULL is allowed.
void wideberth_planner_free(struct WideberthPlanner *planner);

// What the last call that gave a status has to say: the cause of its failure, or a path's figures.
const char *wideberth_message(const struct WideberthPlanner *planner);

// The next thing that the user should hear about the options or the map, or NULL.
// `is_warning` may be NULL.
const char *wideberth_next_notice(struct WideberthPlanner *planner, bool *is_warning);

// Describes the options, counted from 0. False past the last one.
bool wideberth_describe_option(struct WideberthPlanner *planner,
                               size_t index,
                               struct WideberthDescription *description);

// Sets all of these options, or on an error none. `zones` names a zone file, which is read now.
enum WideberthStatus wideberth_set_options(struct WideberthPlanner *planner,
                                           const struct WideberthSetting *settings,
                                           size_t count);

// Says whether `wideberth_set_options` would take these options, and changes nothing.
enum WideberthStatus wideberth_check_options(struct WideberthPlanner *planner,
                                             const struct WideberthSetting *settings,
                                             size_t count);

// Reads a map file, such as map_server's YAML. After an error the planner has no map.
enum WideberthStatus wideberth_load_map(struct WideberthPlanner *planner, const char *path);

// Takes the data of a `nav_msgs/OccupancyGrid`, row 0 first: -1 is unknown, 0 is free, values from
// `lethal_threshold` up are occupied, and those between are terrain. If it lies where the last map
// did, only the cells that changed are inflated again. After an error the planner has no map.
enum WideberthStatus wideberth_set_map(struct WideberthPlanner *planner,
                                       struct WideberthGeometry geometry,
                                       const int8_t *values);

// Does now the work on the map that the next plan would begin with.
enum WideberthStatus wideberth_prepare(struct WideberthPlanner *planner);

// Plans a path into `*path`, which is NULL after a failure. `should_stop` may be NULL.
enum WideberthStatus wideberth_plan(struct WideberthPlanner *planner,
                                    struct WideberthPose start,
                                    struct WideberthPose goal,
                                    WideberthShouldStop should_stop,
                                    void *context,
                                    struct WideberthPath **path);

// The same through `count` waypoints, in their order.
enum WideberthStatus wideberth_plan_via(struct WideberthPlanner *planner,
                                        struct WideberthPose start,
                                        const struct WideberthPose *waypoints,
                                        size_t count,
                                        struct WideberthPose goal,
                                        WideberthShouldStop should_stop,
                                        void *context,
                                        struct WideberthPath **path);

// The number of poses.
size_t wideberth_path_size(const struct WideberthPath *path);

// The poses, from the start to the goal. They live as long as the path.
const struct WideberthPose *wideberth_path_poses(const struct WideberthPath *path);

// The length in metres.
double wideberth_path_length(const struct WideberthPath *path);

// How many poses at the front lead out of a start that is too near an obstacle.
size_t wideberth_path_escape_poses(const struct WideberthPath *path);

// The metres by which `tolerance` let the goal move.
double wideberth_path_goal_moved(const struct WideberthPath *path);

// Frees a path. NULL is allowed.
void wideberth_path_free(struct WideberthPath *path);

// For a planner in Nav2: replaces all parameters of one of Nav2's nodes. A list has spaces between
// its items. They come into force with the next options or costmap, even if they are refused now.
enum WideberthStatus wideberth_set_parameters(struct WideberthPlanner *planner,
                                              enum WideberthNode node,
                                              const struct WideberthSetting *parameters,
                                              size_t count);

// For a planner in Nav2: takes the costmap and its robot. It only copies what has changed, so call
// it under the costmap's lock, and plan outside. After an error the planner has no map.
enum WideberthStatus wideberth_set_costmap(struct WideberthPlanner *planner,
                                           const struct WideberthCostmap *costmap);

// The same, with the costs of each layer that marks obstacles of its own, or NULL for one that
// keeps none. They tell an obstacle inside a keep-out zone from the zone.
enum WideberthStatus wideberth_set_layered_costmap(struct WideberthPlanner *planner,
                                                   const struct WideberthCostmap *costmap,
                                                   const uint8_t *const *layers,
                                                   size_t layer_count);

// Describes the topics that the costmap's parameters name, counted from 0. False past the last one.
// Report what comes on them with the next four functions, before you give the costmap.
bool wideberth_describe_input(struct WideberthPlanner *planner,
                              size_t index,
                              struct WideberthInput *input);

// Takes the map on `topic`, or the mask that it announces. One that is malformed is waited for again.
enum WideberthStatus wideberth_hear_grid(struct WideberthPlanner *planner,
                                         const char *topic,
                                         struct WideberthGeometry geometry,
                                         const int8_t *values,
                                         size_t count);

// Says that the last grid is out of date, and why, so that it is waited for again.
enum WideberthStatus wideberth_lose_grid(struct WideberthPlanner *planner,
                                         const char *topic,
                                         const char *cause);

// Says where the frame of that grid lies in the costmap's frame. NULL says that TF does not know.
enum WideberthStatus wideberth_place_grid(struct WideberthPlanner *planner,
                                          const char *topic,
                                          const struct WideberthPose *frame);

// Notes a sensor's message that came at `seconds`, with the sensor's height in the costmap's frame and
// the radians by which it is tilted. The height is NaN if TF could not place the message.
enum WideberthStatus wideberth_hear_sensor(struct WideberthPlanner *planner,
                                           const char *topic,
                                           double seconds,
                                           double height,
                                           double tilt);

// Gives `WIDEBERTH_STATUS_TIMEOUT`, and names them, if inputs are missing at `seconds`. Plans fail
// in the same way until a later call finds them all.
enum WideberthStatus wideberth_check_inputs(struct WideberthPlanner *planner, double seconds);

// The next mask that should be published for Nav2's filters, or false. Each comes again when the
// zones, the robot or the costmap's cells have changed.
bool wideberth_next_zone_mask(struct WideberthPlanner *planner, struct WideberthZoneMask *mask);

// The TF frame of the site's place with this index, or NULL past the last. It writes the place's
// pose. The name is valid until the next call.
const char *wideberth_place(struct WideberthPlanner *planner,
                            size_t index,
                            struct WideberthPose *pose);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* WIDEBERTH_H */
