#include <cstdio>
using U = unsigned long long;
const int H = 6, W = 7, BITS = 22;
struct Entry { U key; bool wins; } table[1 << BITS];
bool wins(U seen, int own, int other) {
    U key = (seen << 6 | own) << 6 | other;
    Entry& slot = table[key * 0x9e3779b97f4a7c15ull >> (64 - BITS)];
    if (slot.key == key) return slot.wins;
    const int r = own / W, c = own % W, steps[4][2] = {{r - 1, c}, {r, c - 1}, {r, c + 1}, {r + 1, c}};
    bool won = false;
    for (auto [y, x] : steps) {
        if (y < 0 || y >= H || x < 0 || x >= W || seen >> (y * W + x) & 1) continue;
        if ((won = !wins(seen | 1ull << (y * W + x), other, y * W + x))) break;
    }
    slot = {key, won};
    return won;
}
int main() {
    for (int c = 0; c < W; c++) {
        int other = (H - 1) * W + c;
        printf("%s%s", c ? ", " : "[", wins(1 | 1ull << other, 0, other) ? "win" : "lose");
    }
    puts("]");
}
