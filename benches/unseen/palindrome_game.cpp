#include <algorithm>
#include <cstdio>
#include <string>
#include <unordered_map>
const int N = 17;
std::unordered_map<std::string, int> memo[2];
int score(std::string& s, bool just_reversed) {
    if (s.find('0') == s.npos) return 0;
    if (auto it = memo[just_reversed].find(s); it != memo[just_reversed].end()) return it->second;
    int best = -1000;
    for (char& c : s)
        if (c == '0') c = '1', best = std::max(best, -1 - score(s, false)), c = '0';
    if (!just_reversed) {
        std::string back(s.rbegin(), s.rend());
        if (back != s) best = std::max(best, -score(back, true));
    }
    return memo[just_reversed][s] = best;
}
int main() {
    for (int length = 1; length <= N; length++) {
        std::string s(length, '0');
        printf("%s%d", length == 1 ? "[" : ", ", score(s, false));
    }
    printf("]\n");
}
