version: 1
map: config/maps/office.yaml
params: samples/nav2_params.yaml
baseline_tolerance: {length: 0.05, clearance: 0.05, shift: 0.5}
robot:
  radius: 0.2
  objective: Safe
  unknown: avoid
  inflation_radius: 0.6
  cost_scaling: 2
  cost_weight: 3.5
  terrain_weight: 5
  unknown_cost: 2
  shape: any_angle
  algorithm: astar
  tolerance: 0.1
  leave_keep_out: true
cases:
  - {from: [1.5, 1.5], via: [[22.5, 3.5]], to: [21, 13.5], min_length: 20, robot: {radius: null, leave_keep_out: false}}
