# Waypoints, and lanes that cost their length unless they say otherwise.
version: 1
waypoints:
  dock: [0, 0]
  aisle: [4, 0]
  ramp: [4, 3]
  shelves: [8, 0]
  packing: [8, 3]
lanes:
  - {from: dock, to: aisle}
  - {from: dock, to: ramp}
  - {from: ramp, to: packing, cost: 12}
  - {from: aisle, to: shelves}
  - {from: shelves, to: packing, one_way: true}
