// Uses the library well and badly, and frees all that it gets.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "wideberth.h"

#define CHECK(condition) check(condition, #condition, __LINE__)

enum { WIDTH = 60, HEIGHT = 40, WALL = 30 };

static WideberthPlanner *planner;
static const WideberthGeometry room = {WIDTH, HEIGHT, 0.05, {0, 0, 0}};
static const WideberthPose west = {0.5, 0.5, NAN}, east = {2.5, 0.5, 1.0};

static void check(bool holds, const char *condition, int line) {
  if (!holds) {
    printf("line %d: %s\nthe message is: %s\n", line, condition, wideberth_message(planner));
    exit(1);
  }
}

static bool says(const char *words) { return strstr(wideberth_message(planner), words) != NULL; }

static WideberthStatus set(const char *name, const char *value) {
  const WideberthSetting setting = {name, value};
  return wideberth_set_options(planner, &setting, 1);
}

// A wall across the room, with a door of so many cells. The cells are freed at once.
static WideberthStatus set_room(int door) {
  int8_t *cells = calloc(WIDTH * HEIGHT, 1);
  for (int y = 0; y < HEIGHT; ++y) {
    cells[y * WIDTH + WALL] = y >= 20 && y < 20 + door ? 0 : 100;
  }
  const WideberthStatus status = wideberth_set_map(planner, room, cells);
  free(cells);
  return status;
}

static WideberthStatus plan(WideberthPose start, WideberthPose goal) {
  WideberthPath *path;
  const WideberthStatus status = wideberth_plan(planner, start, goal, NULL, NULL, &path);
  CHECK((path != NULL) == (status == WIDEBERTH_STATUS_OK));
  wideberth_path_free(path);
  return status;
}

static bool count_and_stop(void *calls) { return ++*(int *)calls > 0; }

static void each_failure_has_its_status(void) {
  const WideberthPose outside = {-1, 0, 0}, in_wall = {1.525, 0.5, 0}, nowhere = {NAN, 0, 0};
  CHECK(plan(west, east) == WIDEBERTH_STATUS_INVALID_INPUT && says("no map"));
  CHECK(set_room(8) == WIDEBERTH_STATUS_OK);
  CHECK(plan(west, east) == WIDEBERTH_STATUS_NO_PATH && says("the widest way through is 0.40 m"));
  CHECK(plan(outside, east) == WIDEBERTH_STATUS_START_OUTSIDE_MAP);
  CHECK(plan(west, outside) == WIDEBERTH_STATUS_GOAL_OUTSIDE_MAP);
  CHECK(plan(in_wall, east) == WIDEBERTH_STATUS_START_BLOCKED);
  CHECK(plan(west, in_wall) == WIDEBERTH_STATUS_GOAL_BLOCKED);
  CHECK(plan(nowhere, east) == WIDEBERTH_STATUS_INVALID_INPUT && says("start"));

  int calls = 0;
  WideberthPath *path;
  CHECK(set_room(12) == WIDEBERTH_STATUS_OK);
  CHECK(wideberth_plan(planner, west, east, count_and_stop, &calls, &path) == WIDEBERTH_STATUS_CANCELLED);
  CHECK(calls > 0 && path == NULL);
}

static void bad_options_change_nothing(void) {
  const WideberthSetting one_bad[] = {{"radius", "0.9"}, {"unknown", "maybe"}};
  CHECK(wideberth_set_options(planner, one_bad, 2) == WIDEBERTH_STATUS_INVALID_INPUT && says("maybe"));
  CHECK(set("raduis", "0.3") == WIDEBERTH_STATUS_INVALID_INPUT && says("radius"));
  CHECK(set("radius", "\xff") == WIDEBERTH_STATUS_INVALID_INPUT && says("UTF-8"));
  CHECK(set("zones", "missing.yaml") == WIDEBERTH_STATUS_INVALID_INPUT && says("missing.yaml"));
  CHECK(plan(west, east) == WIDEBERTH_STATUS_OK);
  CHECK(set("radius", "0.31") == WIDEBERTH_STATUS_OK && plan(west, east) == WIDEBERTH_STATUS_NO_PATH);
  CHECK(set("footprint", "[[0.35,0.2],[-0.35,0.2],[-0.35,-0.2],[0.35,-0.2]]") == WIDEBERTH_STATUS_OK);
  CHECK(plan(west, east) == WIDEBERTH_STATUS_OK);
}

static void null_is_an_error_and_no_crash(void) {
  WideberthPath *path;
  CHECK(wideberth_plan(NULL, west, east, NULL, NULL, &path) == WIDEBERTH_STATUS_INVALID_INPUT && path == NULL);
  CHECK(wideberth_plan(planner, west, east, NULL, NULL, NULL) == WIDEBERTH_STATUS_INVALID_INPUT && says("`path`"));
  CHECK(set(NULL, "1") == WIDEBERTH_STATUS_INVALID_INPUT && set("radius", NULL) == WIDEBERTH_STATUS_INVALID_INPUT);
  CHECK(wideberth_set_options(planner, NULL, 1) == WIDEBERTH_STATUS_INVALID_INPUT);
  CHECK(wideberth_load_map(planner, NULL) == WIDEBERTH_STATUS_INVALID_INPUT);
  CHECK(wideberth_set_map(planner, room, NULL) == WIDEBERTH_STATUS_INVALID_INPUT);
  CHECK(wideberth_set_costmap(planner, NULL) == WIDEBERTH_STATUS_INVALID_INPUT);
  CHECK(wideberth_planner_new_for_nav2(NULL) == NULL && wideberth_next_notice(NULL, NULL) == NULL);
  CHECK(wideberth_path_size(NULL) == 0 && wideberth_path_poses(NULL) == NULL);
  wideberth_planner_free(NULL);
}

static void a_refused_map_takes_the_old_one_away(void) {
  const int8_t cell = 0;
  const WideberthGeometry huge = {SIZE_MAX, SIZE_MAX, 0.05, {0, 0, 0}};
  CHECK(set_room(12) == WIDEBERTH_STATUS_OK);
  CHECK(wideberth_set_map(planner, huge, &cell) == WIDEBERTH_STATUS_INVALID_INPUT);
  CHECK(plan(west, east) == WIDEBERTH_STATUS_INVALID_INPUT && says("no map"));
}

static void a_path_outlives_its_planner(void) {
  WideberthPath *path;
  CHECK(set_room(12) == WIDEBERTH_STATUS_OK);
  CHECK(wideberth_plan(planner, west, east, NULL, NULL, &path) == WIDEBERTH_STATUS_OK);
  wideberth_planner_free(planner);
  planner = NULL;
  const WideberthPose last = wideberth_path_poses(path)[wideberth_path_size(path) - 1];
  CHECK(last.x == east.x && last.y == east.y && fabs(last.yaw - east.yaw) < 1e-9);
  CHECK(wideberth_path_length(path) > 2.3 && wideberth_path_goal_moved(path) == 0);
  wideberth_path_free(path);
}

int main(void) {
  planner = wideberth_planner_new();
  each_failure_has_its_status();
  bad_options_change_nothing();
  null_is_an_error_and_no_crash();
  a_refused_map_takes_the_old_one_away();
  a_path_outlives_its_planner();
  puts("all held");
  return 0;
}
