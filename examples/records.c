// Structures by value, and every kind of storage. Try `limpide show frames`, `symbols`, `memory` and `passes -O2`.
#include <stdio.h>

typedef struct {
    double x, y;
} Point;

static const Point corners[] = {{0, 0}, {4, 0}, {4, 3}};
const char *unit = "cm";
int calls;

static Point minus(Point a, Point b) {
    calls++;
    return (Point){a.x - b.x, a.y - b.y};
}

double area(const Point triangle[3]) {
    Point u = minus(triangle[1], triangle[0]), v = minus(triangle[2], triangle[0]);
    return (u.x * v.y - u.y * v.x) / 2;
}

int main(void) {
    printf("%g square %s\n", area(corners), unit);
}
