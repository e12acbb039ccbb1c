# Every parameter of the node, with its default. Lengths are in metres and times in seconds.
# docs/options.md has their ranges, and docs/node.md those of layers and sensors.
# `wideberth plan --params` reads this file too.
/**:
  ros__parameters:
    # --- The robot and the costs
    # The distance to keep from every obstacle. Where a parameter file also has a footprint, the robot is planned to hold both.
    radius: 0.22
    # The robot's outline, as "[[x, y], ...]" in metres, with x forward.
    footprint: ""
    # The margin around the footprint. Only in a parameter file does it also pad a radius.
    footprint_padding: 0.0
    # How the robot moves. `auto` is `car` with a turning radius, and else `differential` with a footprint. One of: auto, disc, differential, car, omni.
    drive: auto
    # The radius of a car's tightest turn; 0 is none.
    turning_radius: 0.0
    # Let a car or a differential drive back up.
    reverse: false
    # How many times as much a metre backwards costs.
    reverse_cost: 2.0
    # How fast the robot drives outside slow zones, for durations and for the cost of those zones.
    speed: 1.0
    # How fast the robot backs up, for durations; -1 is `speed`.
    reverse_speed: -1.0
    # How fast a differential or an omnidirectional drive turns, for durations.
    turn_rate: 1.0
    # How quickly the robot gains and loses speed, for durations; -1 is at once.
    acceleration: -1.0
    # `safe` keeps to the middle where there is room, and `shortest` does not. One of: shortest, safe.
    objective: safe
    # How to treat unknown cells. One of: obstacle, avoid, free.
    unknown: obstacle
    # The clearance past which nearness costs nothing; -1 is the radius + 0.5.
    inflation_radius: -1.0
    # How fast the cost of nearness falls.
    cost_scaling: 3.0
    # How much nearness costs.
    cost_weight: 4.0
    # A cell of the value V costs 1 + this * V / 100 times as much as free floor.
    terrain_weight: 10.0
    # How many times as much an unknown cell costs under `avoid`.
    unknown_cost: 5.0

    # --- The map's values and its edge
    # Map values from this up are walls, so 100 says that all others are costs; -1 is 65, or 100 for ASCII art and a file in `mode: scale`.
    lethal_threshold: -1.0
    # Add this much unknown space around the map, for a robot that may reach past its edge.
    map_margin: 0.0

    # --- Paths
    # What the path is made of. One of: grid, any-angle, smooth.
    shape: smooth
    # The search to run; `auto` is the quickest one whose path is nearly the cheapest, and `astar` is exact. One of: auto, dfs, bfs, dijkstra, greedy, astar, weighted-astar, jps, bstar, fast, hybrid-astar.
    algorithm: auto
    # How far a blocked or unreachable goal may move.
    tolerance: 0.5
    # Let a goal beside a wall move past it if its own side has no place; the default under Nav2.
    tolerance_through_walls: false
    # Spare a robot that steers a manoeuvre if it can end within this of the goal's yaw, and within `tolerance`; 0 is off.
    yaw_tolerance: 0.25
    # Whether the robot ends facing as the goal does, either that way or the opposite, or any way. One of: exact, either, any.
    goal_heading: exact
    # The side of a corridor that a smooth path prefers. One of: none, right, left.
    keep_side: none
    # End facing the direction of arrival, even if the goal has a heading.
    use_final_approach_orientation: false
    # Let a start inside a keep-out zone leave it by the shortest way.
    leave_keep_out: false
    # Work out why there is no path, which takes as long as a few searches.
    explain: true
    # Give up on a path and its explanation after this long; 0 is never.
    timeout: 5.0
    # Stay on the last route until another is cheaper by this share. Of the commands, only `batch` takes it.
    replan_margin: 0.05

    # --- The textbook's grid
    # The cells that one step can reach. One of: 4, 8.
    neighbours: 8.0
    # What a straight and a diagonal step cost. One of: exact, 10/14.
    step_costs: exact

    # --- The textbook's ranking
    # The estimate of the rest of the way; `auto` is the best that never overestimates. One of: auto, manhattan, euclidean, octile, chebyshev, none.
    heuristic: auto
    # What `weighted-astar` multiplies that estimate by.
    heuristic_weight: 2.0
    # Whether the first or the last seen of two equal ranks is taken. One of: first, last.
    ties: last

    # --- The robots
    # The robot's frame in TF.
    robot_frame: base_link
    # The names of profiles, each of which may set the planner's options for itself.
    planner_plugins: [GridBased]
    # The names of a fleet's robots.
    robots: ""
    # Keep the `robots` off each other, and release their paths piece by piece. Read only at the start.
    coordinate: false
    # Coordinate `robots` that each have a Nav2 in their namespace, and drive their controllers. Read only at the start.
    follow_path: false
    # With `coordinate`, move a robot that has no goal out of another's way.
    make_way: false
    # With `coordinate`, the room that each robot is given for missing its path. Read only at the start.
    traffic_margin: 0.1
    # With `coordinate`, the most of its path that is released ahead of a robot. Read only at the start.
    release_distance: 3.0

    # --- The map
    # A site file with the robot, the places and the zones, which is read again whenever this is set; empty for none.
    site: ""
    # The frame of a window, and of a map that names none.
    global_frame: map
    # Values under `lethal_threshold` are terrain costs; false makes them free.
    graded: true
    # The map value that means unknown.
    unknown_value: -1.0
    # The map's topic. Updates are read from this name with `_updates` added. Read only at the start.
    map_topic: map
    # A map to load and publish on `map_topic`, in place of listening there. Read only at the start.
    map_file: ""
    # Plan on another node's costmap in place of a map; only its 100s are obstacles. Read only at the start.
    costmap_topic: ""

    # --- Layers and masks
    # The names of layers, in the order in which they are combined. Read only at the start.
    layers: ""
    # The names of sensors that share one obstacle layer, after all others. Read only at the start.
    observation_sources: ""
    # Forget sensed obstacles under the robot; false overrides every layer.
    footprint_clearing: true
    # A map file whose occupied cells are keep-out zones. Read only at the start.
    keep_out: ""
    # An OccupancyGrid topic whose occupied cells are keep-out zones. Read only at the start.
    keep_out_topic: ""
    # Topics on which Nav2 announces the topic of a keep-out mask. Read only at the start.
    filter_info_topics: ""
    # A map file whose values are terrain costs. Read only at the start.
    cost_mask: ""
    # A zone file, which is read again whenever this is set; empty for none.
    zones: ""
    # The names or topics of layers, masks and sensors that goals do not wait for.
    optional_inputs: ""

    # --- A window in place of a map
    # Keep the robot in the middle of a window that moves with it. Read only at the start.
    rolling_window: false
    # The window's extent along x. With 0 the costmap covers the map.
    width: 0.0
    # The window's extent along y.
    height: 0.0
    # The side of the window's cells.
    resolution: 0.05
    # The x of the window's lower left corner, unless it rolls.
    origin_x: 0.0
    # The y of the window's lower left corner, unless it rolls.
    origin_y: 0.0

    # --- Coverage
    # The width of the round tool that covers a floor; 0 is the robot's own.
    tool_width: 0.0
    # How far its centre is ahead of the robot's origin.
    tool_offset_x: 0.0
    # How far it is to the left.
    tool_offset_y: 0.0
    # By how much neighbouring passes overlap.
    tool_overlap: 0.0
    # The name of the zone that `get_coverage` covers; empty for the whole floor.
    coverage_area: ""

    # --- Time and memory
    # How often a moving robot gets a new path; 0 is never.
    replan_period: 1.0
    # How long a goal or a scan waits for its transform.
    transform_tolerance: 0.3
    # An older pose of the robot is refused as stale; 0 accepts any.
    max_transform_age: 5.0
    # How long a goal waits for a costmap that is not current.
    costmap_update_timeout: 1.0
    # The most costmap messages in a second.
    publish_frequency: 1.0
    # Publish the cells that each search expands; every plan is then made afresh.
    publish_explored: false
    # Take the time from `/clock`. Read only at the start.
    use_sim_time: false

    # --- Nav2
    # Stand in for Nav2's planner server. Read only at the start.
    nav2: false
    # Take a new footprint as a PolygonStamped in place of a Polygon. Read only at the start.
    subscribe_to_stamped_footprint: false
    # Become active without a lifecycle manager. Read only at the start.
    autostart_node: false
    # The time between heartbeats to the lifecycle manager; 0 is off. Read only at the start.
    bond_heartbeat_period: 0.1
    # How long the result of a goal can be fetched.
    action_server_result_timeout: 10.0
