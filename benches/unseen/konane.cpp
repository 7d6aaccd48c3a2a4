#include <cstdio>
using U = unsigned long long;
const int H = 5, W = 6, BITS = 22;
struct Entry { U key; bool wins; } table[1 << BITS];
U colour[2];  // a stone stays on cells of its colour, so one set holds the board
bool wins(U stones, int side) {
    U key = stones << 1 | side;
    Entry& slot = table[key * 0x9e3779b97f4a7c15ull >> (64 - BITS)];
    if (slot.key == key) return slot.wins;
    const int steps[4][2] = {{-1, 0}, {0, -1}, {0, 1}, {1, 0}};
    bool won = false;
    for (U rest = stones & colour[side]; rest && !won; rest &= rest - 1)
        for (auto [dr, dc] : steps) {
            int at = __builtin_ctzll(rest), step = dr * W + dc, y = at / W + 2 * dr, x = at % W + 2 * dc;
            for (U next = stones; !won && 0 <= y && y < H && 0 <= x && x < W; y += 2 * dr, x += 2 * dc) {
                if (!(next >> (at + step) & 1) || next >> (at + 2 * step) & 1) break;
                next ^= 1ull << at | 1ull << (at + step) | 1ull << (at + 2 * step);
                at += 2 * step;
                won = !wins(next, !side);
            }
        }
    slot = {key, won};
    return won;
}
int main() {
    for (int at = 0; at < H * W; at++) colour[(at / W + at % W) % 2] |= 1ull << at;
    U start = (colour[0] | colour[1]) ^ 3ull << (2 * W + 2);
    bool first = wins(start, 0), second = wins(start, 1);
    printf("[%s, %s]\n", first ? "win" : "lose", second ? "win" : "lose");
}
