# Four robots that the node keeps off each other. `scripts/demo traffic` simulates them.
/**:
  ros__parameters:
    coordinate: true
    robots: [ant, bee, ox, yak]
    radius: 0.22
    ant: {radius: 0.15, speed: 1.2}
    ox: {radius: 0.3, speed: 0.7}
