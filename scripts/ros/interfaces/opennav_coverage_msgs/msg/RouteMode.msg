string mode "UNKNOWN"
uint16 spiral_n 4
uint16[] custom_order
