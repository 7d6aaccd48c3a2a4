#include <algorithm>
#include <cstdio>
#include <unordered_map>
const int H = 2, W = 7;
int grid[H][W], down[H][W], across[H][W];
std::unordered_map<int, int> memo;
int lead() {
    int total = 0;
    for (int r = 0; r < H; r++)
        for (int c = 0; c < W; c++) {
            if (r + 1 < H) total += grid[r][c] == grid[r + 1][c] ? down[r][c] : -down[r][c];
            if (c + 1 < W) total += grid[r][c] == grid[r][c + 1] ? across[r][c] : -across[r][c];
        }
    return total;
}
int solve(int turn) {  // the first player's lead
    if (turn == H * W) return lead();
    int key = 0;
    for (auto& row : grid)
        for (int cell : row) key = key * 3 + cell;
    if (auto it = memo.find(key); it != memo.end()) return it->second;
    int best = turn % 2 ? 1e9 : -1e9;
    for (auto& row : grid)
        for (int& cell : row) {
            if (cell) continue;
            cell = 1 + turn % 2;
            int next = solve(turn + 1);
            cell = 0;
            best = turn % 2 ? std::min(best, next) : std::max(best, next);
        }
    return memo[key] = best;
}
int main() {
    for (int r = 0; r < H; r++)
        for (int c = 0; c < W; c++)
            down[r][c] = (7 * r + 13 * c * c + 5) % 31, across[r][c] = (11 * r * r + 17 * c + 3) % 29;
    printf("%d\n", solve(0));
}
