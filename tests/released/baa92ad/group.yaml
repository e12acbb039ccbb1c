version: 1
map: samples/warehouse.yaml
zones: samples/warehouse-zones.yaml
places: {dock: [22, 1], shelf: [5, 7]}
cases:
  - robots: [{name: ant, from: dock, to: shelf}, {name: ox, from: shelf, to: dock, robot: {radius: 0.4, speed: 0.7}}]
    max_arrival: 90
