version: 1
map: ../../config/maps/office.yaml
robot: {radius: 0.22}

places:
  reception: [1.5, 1.5]
  meeting_room: [1.2, 12.8]
  lobby: [22.5, 3.5]
  store: [21.0, 13.5, 3.14]

cases:
  - {all_pairs: true, min_clearance: 0.35}

  - name: the store is reached through the lab
    from: reception
    to: store
    max_length: 28
    through: [[11, 9, 18, 15]]
    avoid: [[15.5, 0, 24, 7]]

  - name: with the lab's door shut, the way is through the lobby
    from: reception
    to: store
    add_obstacles: [[11.6, 7.9, 12.8, 8.1]]
    through: [[15.5, 0, 24, 7.5]]

  - name: the cupboard is too narrow
    from: lobby
    to: [9.5, 10]
    expect: no_path
    cause: too_narrow

  - name: a small robot gets into the cupboard
    from: lobby
    to: [9.5, 10]
    robot: {radius: 0.18}
