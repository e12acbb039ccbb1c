version: 1
zones:
  - {name: aisle 1, kind: one_way, heading: 1.57, polygon: [[1.4, 4.5], [3, 4.5], [3, 12.5], [1.4, 12.5]]}
  - {name: aisle 2, kind: one_way, heading: -1.57, polygon: [[4.2, 4.5], [5.8, 4.5], [5.8, 12.5], [4.2, 12.5]]}
  - {name: aisle 3, kind: one_way, heading: 1.57, polygon: [[7, 4.5], [8.6, 4.5], [8.6, 12.5], [7, 12.5]]}
  - {name: aisle 4, kind: one_way, heading: -1.57, polygon: [[9.8, 4.5], [11.4, 4.5], [11.4, 12.5], [9.8, 12.5]]}
  - {name: press, kind: keep_out, polygon: [[16, 3.8], [19, 3.8], [19, 6], [16, 6]]}
  - {name: crossing, kind: slow, speed: 0.3, polygon: [[12.6, 8], [17, 8], [17, 10], [12.6, 10]]}
  - {name: offices, kind: avoid, cost: 3, polygon: [[17.2, 8.2], [23.8, 8.2], [23.8, 14.8], [17.2, 14.8]]}
  - {name: main road, kind: prefer, cost: 0.5, polygon: [[0.2, 1.8], [23.8, 1.8], [23.8, 3], [0.2, 3]]}
