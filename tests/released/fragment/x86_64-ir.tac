input a = 262144
store a, 0
store a + 1, 1
store a + 2, 4
store a + 3, 9
i = 4
x = 10
