# Every parameter of the node, with its default. Lengths are in metres and times in seconds.
# All can be changed while the node runs, except those under "Read once". `wideberth plan --params`
# reads this file too.
/**:
  ros__parameters:
    # --- The robot
    radius: 0.22               # kept from every obstacle; when set, it overrides `footprint`
    footprint: ""              # "[[x, y], ...]": planned as the disc that encloses it
    footprint_padding: 0.0     # added to each corner of the footprint
    robot_frame: base_link     # its frame in TF
    global_frame: map          # the frame of a map that names none

    # --- Paths
    objective: safe            # safe keeps to the middle where there is room; or shortest
    shape: smooth              # or any-angle, or grid; each is sent at about one pose a cell
    algorithm: auto            # the fastest exact search; see docs/algorithms.md for the others
    tolerance: 0.5             # how far a blocked or unreachable goal may move
    use_final_approach_orientation: false  # end facing the way of arrival, not the goal's heading
    leave_keep_out: false      # let a robot inside a keep-out zone drive out by the shortest way
    explain: true              # work out why there is no path; it takes a few searches' time
    timeout: 5.0               # for one plan and its explanation; 0 is none
    replan_period: 1.0         # how often a moving robot gets a new path; 0 is never
    replan_margin: 0.05        # stay on the route until another is this share cheaper; 0 is strictly optimal
    planner_plugins: [GridBased]  # named profiles; see docs/node.md

    # --- Costs
    unknown: obstacle          # unknown cells and all off the map; or avoid, or free
    unknown_cost: 5.0          # how many times as much an unknown cell costs under avoid
    inflation_radius: -1.0     # clearance past which nearness costs nothing; -1 is the radius + 0.5
    cost_scaling: 3.0          # how fast the cost of nearness falls, per metre
    cost_weight: 4.0           # how much nearness costs
    lethal_threshold: 100.0    # map values from this up are obstacles; use 65 for Cartographer's maps
    graded: true               # lower values are terrain costs; false makes them free
    terrain_weight: 10.0       # a value V costs 1 + terrain_weight * V / 100 times as much as floor
    footprint_clearing: true   # forget sensed obstacles under the robot

    # --- The textbook's choices, for watching searches; any but these defaults plans more slowly
    neighbours: 8              # or 4
    heuristic: auto            # or manhattan, euclidean, octile, chebyshev, none
    heuristic_weight: 2.0      # for weighted-astar
    step_costs: exact          # or 10/14
    ties: last                 # or first
    publish_explored: false    # publish the cells that each search expands; every plan is then made afresh

    # --- Time and memory
    transform_tolerance: 0.3   # how long a goal or a scan waits for its transform
    max_transform_age: 5.0     # an older robot pose is refused as stale; 0 accepts any
    publish_frequency: 1.0     # the most costmap messages a second
    landmark_budget_mb: 256.0  # for tables that speed searches up, built in the background; 0 is off

    # --- Read once
    map_topic: map             # updates are read from this name with `_updates` added
    map_file: ""               # a map to load and publish on map_topic, in place of listening there
    costmap_topic: ""          # plan on another node's costmap in place of a map; only its 100s are obstacles
    keep_out: ""               # a map file whose occupied cells are keep-out zones
    keep_out_topic: ""         # the same, as an OccupancyGrid topic
    filter_info_topics: ""     # Nav2 topics that announce such a topic
    cost_mask: ""              # a map file whose values are terrain costs
    observation_sources: ""    # names of sensors; see docs/node.md
    robots: ""                 # names of a fleet's robots; see docs/fleet.md
    nav2: false                # stand in for Nav2's planner server; see docs/nav2.md
    bond_heartbeat_period: 0.1  # to Nav2's lifecycle manager; 0 is off
    use_sim_time: false
