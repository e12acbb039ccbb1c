Coordinate[] coordinates
