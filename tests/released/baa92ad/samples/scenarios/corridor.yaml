version: 1
resolution: 0.25
ascii: |
  ################
  #..............#
  #..............#
  #..............#
  #..............#
  ###########....#
  #...#?????#....#
  #...#?????#....#
  #...#?????#....#
  ################

places: {west: [0.75, 1.75], south: [3.25, 0.75], sealed: [0.625, 0.625]}

cases:
  - {name: one wide bend, from: west, to: south, min_clearance: 0.3, max_turning: 2.0}
  - {from: west, to: sealed, expect: no_path, cause: goal_walled_in}
  - {name: a new door, from: west, to: sealed, remove_obstacles: [[0.25, 1.0, 1.0, 1.25]]}
  - {name: into the unknown, from: west, to: [1.9, 0.6], expect: goal_blocked}
