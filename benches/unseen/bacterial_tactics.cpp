#include <cstdio>
#include <cstring>
const int SIZE = 15, DISHES = 3000;
bool hot[SIZE][SIZE];
signed char memo[SIZE + 1][SIZE + 1][SIZE + 1][SIZE + 1];
int sg(int top, int bottom, int left, int right) {
    if (top == bottom || left == right) return 0;
    signed char& value = memo[top][bottom][left][right];
    if (value >= 0) return value;
    unsigned long long seen = 0;
    for (int r = top; r < bottom; r++) {
        int c = left;
        while (c < right && !hot[r][c]) c++;
        if (c == right) seen |= 1ull << (sg(top, r, left, right) ^ sg(r + 1, bottom, left, right));
    }
    for (int c = left; c < right; c++) {
        int r = top;
        while (r < bottom && !hot[r][c]) r++;
        if (r == bottom) seen |= 1ull << (sg(top, bottom, left, c) ^ sg(top, bottom, c + 1, right));
    }
    return value = __builtin_ctzll(~seen);
}
int main() {
    long long seed = 1, total = 0;
    for (int i = 0; i < DISHES; i++) {
        for (auto& row : hot)
            for (bool& cell : row) cell = (seed = seed * 48271 % 2147483647) % 12 == 0;
        memset(memo, -1, sizeof memo);
        total += sg(0, SIZE, 0, SIZE);
    }
    printf("%lld\n", total);
}
