# The two sections of a Nav2 parameter file that Wideberth reads. Yours needs no change;
# the profile `Direct` shows how Wideberth's own parameters can be added.
planner_server:
  ros__parameters:
    expected_planner_frequency: 20.0
    planner_plugins: [GridBased, Direct]
    GridBased:
      plugin: nav2_navfn_planner::NavfnPlanner
      allow_unknown: true
      tolerance: 0.5
      use_astar: false
    Direct:
      objective: shortest
      tolerance: 0.0

global_costmap:
  global_costmap:
    ros__parameters:
      global_frame: map
      robot_base_frame: base_link
      robot_radius: 0.22
      track_unknown_space: true
      update_frequency: 1.0
      plugins: [static_layer, obstacle_layer, inflation_layer]
      static_layer:
        plugin: nav2_costmap_2d::StaticLayer
      obstacle_layer:
        plugin: nav2_costmap_2d::ObstacleLayer
        observation_sources: scan
        scan: {topic: /scan, data_type: LaserScan, marking: true, clearing: true, max_obstacle_height: 2.0}
      inflation_layer:
        plugin: nav2_costmap_2d::InflationLayer
        inflation_radius: 0.7
        cost_scaling_factor: 3.0
