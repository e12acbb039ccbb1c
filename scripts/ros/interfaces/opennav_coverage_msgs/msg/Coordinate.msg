float32 axis1
float32 axis2
