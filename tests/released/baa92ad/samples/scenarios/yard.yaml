version: 1
map: ../yard.yaml
robot:
  footprint: [[0.8, 0.3], [-0.2, 0.3], [-0.2, -0.3], [0.8, -0.3]]
  turning_radius: 0.9
  reverse: true

places: {gate: [1, 3.5, 0], bay: [4, 0.9, 1.571], corner: [10.35, 1.5, -1.571]}

cases:
  - {name: backs into the bay, from: gate, to: bay, min_clearance: 0.05}
  - {name: across the bay, from: gate, to: [4, 1.4, 0], expect: goal_blocked, cause: wrong_heading}
  - {name: round the narrow corner, from: gate, to: corner, expect: no_path, cause: cannot_turn}
  - {name: a small disc takes it, from: gate, to: corner, robot: {radius: 0.3, turning_radius: 0}}
