version: 1
map: ../warehouse.yaml
zones: ../warehouse-zones.yaml
robot: {radius: 0.3, speed: 1.2}

places: {dock: [22, 1], charger: [1, 1], shelf 2: [5, 7], shelf 3: [7.8, 7], packing: [14.5, 13.5]}

cases:
  - {name: picks in aisle 3, from: dock, to: shelf 3, through: [main road], max_duration: 20}
  - {name: leaves aisle 3 at the top, from: shelf 3, to: dock, through: [aisle 4], avoid: [offices]}
  - {name: round the offices, from: packing, to: [22.1, 7], avoid: [offices], through: [crossing]}
  - {name: into the press, from: dock, to: [17.5, 5], expect: goal_blocked}
  - name: a pallet shuts aisle 2
    from: shelf 2
    to: charger
    add_obstacles: [[4.2, 5, 5.8, 5.6]]
    expect: no_path
    cause: one_way
  - name: a tug
    from: [22, 1, 3.14]
    to: [5, 7, -1.57]
    robot: {footprint: [[0.7, 0.3], [-0.2, 0.3], [-0.2, -0.3], [0.7, -0.3]], turning_radius: 0.7}
    through: [aisle 3, aisle 2]
  - {all_pairs: true, max_duration: 35}
  - name: three robots change places
    robots:
      - {name: ant, from: dock, to: shelf 2}
      - {name: bee, from: shelf 2, to: packing, robot: {speed: 0.8}}
      - {name: ox, from: packing, to: dock, robot: {radius: 0.45}}
    max_arrival: 45
