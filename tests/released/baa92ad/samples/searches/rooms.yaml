# Polygons are joined, middle to middle, where they share a stretch of edge.
version: 1
polygons:
  kitchen: [[0, 0], [4, 0], [4, 4], [0, 4]]
  hall: [[4, 0], [6, 0], [6, 8], [4, 8]]
  study: [[6, 4], [10, 4], [10, 8], [6, 8]]
  shed: [[10, 0], [12, 0], [12, 4], [10, 4]]
