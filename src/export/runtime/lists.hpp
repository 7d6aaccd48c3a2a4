//: Range range
// Evenly spaced numbers, which are not stored.
struct Range {
  ull first, count, stride;
  ull size() const { return count; }
  ll at(ull i) const {
    if (i >= count) stop("an index is out of range");
    return first + i * stride;
  }
  Range begin() const { return *this; }
  Range end() const { return {0, 0, 0}; }
  ll operator*() const { return first; }
  void operator++() { first += stride, count--; }
  bool operator!=(const Range& rest) const { return count != rest.count; }
};
Range range(ll from, ll to) { return {ull(from), from < to ? ull(to) - from : 0, 1}; }

//: range_through
Range range_through(ll from, ll last) { return {ull(from), from <= last ? max(ull(last) - from + 1, ull(last) - from) : 0, 1}; }

//: backwards
Range backwards(Range r) { return {r.first + (r.count - 1) * r.stride, r.count, -r.stride}; }

//: spaced
Range spaced(Range r, ll k) {
  if (k < 1) stop("the step must be positive");
  return {r.first, r.count == 0 ? 0 : (r.count - 1) / k + 1, r.stride * k};
}

//: in_range_of
bool in_range_of(Range r, ll x) {
  if (r.count <= 1) return r.count == 1 && x == *r;
  if (r.at(1) < r.at(0)) r = backwards(r);
  return x >= *r && (x - r.first) % r.stride == 0 && (x - r.first) / r.stride < r.count;
}

//: to_list
template <class Items> auto to_list(const Items& items) {
  vector<decltype(*items.begin())> xs;
  for (const auto& item : items) xs.push_back(item);
  return xs;
}

//: repeated
template <class T> vector<T> repeated(const T& item, ll count) {
  if (count < 0) stop("a count is negative");
  return vector<T>(count, item);
}

//: times
template <class List> List times(const List& xs, ll count) {
  if (count < 0) stop("a count is negative");
  List copies;
  for (; count > 0 && !xs.empty(); count--) copy(xs.begin(), xs.end(), back_inserter(copies));
  return copies;
}

//: pop
template <class T> T pop(vector<T>& xs) {
  if (xs.empty()) stop("pop of an empty list");
  T last = move(xs.back());
  xs.pop_back();
  return last;
}

//: append
template <class T> void append(vector<T>& xs, vector<T> ys) {
  for (auto&& y : ys) xs.push_back(move(y));
}

//: concat
template <class T> vector<T> concat(vector<T> xs, const vector<T>& ys) {
  for (const T& y : ys) xs.push_back(y);
  return xs;
}

//: sliced
template <class List> List sliced(const List& xs, ll from, ll to) {
  if (from < 0 || from > to || to > len(xs)) stop("a slice is out of range");
  return List(xs.begin() + from, xs.begin() + to);
}
template <class List> List sliced(const List& xs, ll from) { return sliced(xs, from, len(xs)); }

//: from_end
template <class List> decltype(auto) from_end(List&& xs, ull back) { return xs.at(xs.size() - back); }

//: expect_length
template <class List> void expect_length(const List& xs, ll length) {
  if (len(xs) != length) stop("a list does not have the length of its pattern");
}

//: contains
template <class T> bool contains(const vector<T>& xs, const Item<vector<T>>& x) {
  return find(xs.begin(), xs.end(), x) != xs.end();
}

//: sum_of
ll sum_of(const vector<ll>& xs) { return accumulate(xs.begin(), xs.end(), 0LL); }

//: xor_of
ll xor_of(const vector<ll>& xs) { return accumulate(xs.begin(), xs.end(), 0LL, bit_xor<ll>()); }

//: min_of
template <class T> T min_of(const vector<T>& xs) {
  if (xs.empty()) stop("min of no items");
  return *min_element(xs.begin(), xs.end());
}

//: max_of
template <class T> T max_of(const vector<T>& xs) {
  if (xs.empty()) stop("max of no items");
  return *max_element(xs.begin(), xs.end());
}

//: Extreme
// The least or the greatest of the items so far.
template <class T, class Beats> struct Extreme {
  T item{};
  bool is_set = false;
  void add(const T& x) {
    if (!exchange(is_set, true) || Beats()(x, item)) item = x;
  }
  T result() const {
    if (!is_set) stop("min or max of no items");
    return item;
  }
};

//: count_of
template <class T> ll count_of(const vector<T>& xs, const Item<vector<T>>& x) { return count(xs.begin(), xs.end(), x); }

//: mex
ll mex(const vector<ll>& xs) {
  vector<char> seen(xs.size() + 1);
  for (ll x : xs) {
    if (0 <= x && x < len(xs)) seen[x] = true;
  }
  return find(seen.begin(), seen.end(), false) - seen.begin();
}

//: sorted
template <class List> List sorted(List xs) {
  sort(xs.begin(), xs.end());
  return xs;
}

//: reversed
template <class List> List reversed(const List& xs) { return List(xs.rbegin(), xs.rend()); }

//: enumerated
template <class T> vector<pair<ll, T>> enumerated(const vector<T>& xs) {
  vector<pair<ll, T>> pairs;
  for (const T& x : xs) pairs.emplace_back(len(pairs), x);
  return pairs;
}

//: zipped
template <class T, class U> vector<pair<T, U>> zipped(const vector<T>& xs, const vector<U>& ys) {
  vector<pair<T, U>> pairs;
  for (size_t i = 0; i < min(xs.size(), ys.size()); i++) pairs.emplace_back(xs[i], ys[i]);
  return pairs;
}

//: stepped
template <class T> vector<T> stepped(const vector<T>& xs, ll k) {
  vector<T> chosen;
  for (ll i : spaced(range(0, len(xs)), k)) chosen.push_back(xs[i]);
  return chosen;
}

//: uniques
template <class T> vector<T> uniques(const vector<T>& xs) {
  set<T> seen;
  vector<T> firsts;
  for (const T& x : xs) {
    if (seen.insert(x).second) firsts.push_back(x);
  }
  return firsts;
}

//: set_of
template <class T> vector<T> set_of(vector<T> xs) {
  sort(xs.begin(), xs.end());
  xs.erase(unique(xs.begin(), xs.end()), xs.end());
  return xs;
}

//: counts
template <class T> map<T, ll> counts(const vector<T>& xs) {
  map<T, ll> found;
  for (const T& x : xs) found[x]++;
  return found;
}

//: prefix_sums
vector<ll> prefix_sums(const vector<ll>& xs) {
  vector<ll> totals{0};
  for (ll x : xs) totals.push_back(totals.back() + x);
  return totals;
}

//: runs
template <class T> vector<pair<T, ll>> runs(const vector<T>& xs) {
  vector<pair<T, ll>> found;
  for (const T& x : xs) {
    if (found.empty() || !(found.back().first == x)) found.emplace_back(x, 0);
    found.back().second++;
  }
  return found;
}

//: flatten
template <class T> vector<T> flatten(const vector<vector<T>>& rows) {
  vector<T> items;
  for (const auto& row : rows) append(items, row);
  return items;
}

//: index_of
template <class T> ll index_of(const vector<T>& xs, const Item<vector<T>>& x) {
  ll i = find(xs.begin(), xs.end(), x) - xs.begin();
  if (i == len(xs)) stop("an item is not in the list");
  return i;
}

//: replaced
template <class T> vector<T> replaced(vector<T> xs, ll i, const Item<vector<T>>& x) {
  xs.at(i) = x;
  return xs;
}

//: removed
template <class List> List removed(List xs, ll i) {
  if (i < 0 || i >= len(xs)) stop("an index is out of range");
  xs.erase(xs.begin() + i);
  return xs;
}

//: inserted
template <class T> vector<T> inserted(vector<T> xs, ll i, const Item<vector<T>>& x) {
  if (i < 0 || i > len(xs)) stop("an index is out of range");
  xs.push_back(x);
  rotate(xs.begin() + i, xs.end() - 1, xs.end());
  return xs;
}

//: keys
template <class K, class V> vector<K> keys(const map<K, V>& entries) {
  vector<K> found;
  for (const auto& entry : entries) found.push_back(entry.first);
  return found;
}

//: values
template <class K, class V> vector<V> values(const map<K, V>& entries) {
  vector<V> found;
  for (const auto& entry : entries) found.push_back(entry.second);
  return found;
}

//: get_or
template <class Map>
const auto& get_or(const Map& entries, const typename Map::key_type& key, const typename Map::mapped_type& otherwise) {
  auto found = entries.find(key);
  return found == entries.end() ? otherwise : found->second;
}

//: without
template <class Map> Map without(Map entries, const typename Map::key_type& key) {
  entries.erase(key);
  return entries;
}

//: Cases
// Makes one case at a time from a list of numbers. `advance` gives that list its next value, unless it is the last.
template <class T> struct Cases {
  bool has_more;
  vector<ll> state;
  function<bool(vector<ll>&)> advance;
  function<T(const vector<ll>&)> build;
  Cases begin() const { return *this; }
  bool end() const { return false; }
  T operator*() const { return build(state); }
  void operator++() { has_more = advance(state); }
  bool operator!=(bool) const { return has_more; }
  ll size() const {
    ll count = 0;
    for (Cases rest = *this; rest.has_more; ++rest) count++;
    return count;
  }
};

//: picking
template <class T> auto picking(const vector<T>& xs) {
  return [xs](const vector<ll>& indices) {
    vector<T> items;
    for (ll i : indices) items.push_back(xs[i]);
    return items;
  };
}

//: next_list
// Counts up with digits below `limit(place)`.
template <class Limit> bool next_list(vector<ll>& list, Limit limit) {
  for (ll place = len(list) - 1; place >= 0; place--) {
    if (++list[place] < limit(place)) return true;
    list[place] = 0;
  }
  return false;
}

//: lists
template <class T> Cases<vector<T>> lists(ll n, const vector<T>& xs) {
  auto advance = [base = len(xs)](vector<ll>& list) { return next_list(list, [&](ll) { return base; }); };
  return {n == 0 || !xs.empty(), repeated(0LL, n), advance, picking(xs)};
}

//: strings
template <class Alphabet> Cases<Str> strings(ll n, const Alphabet& alphabet) {
  auto advance = [base = len(alphabet)](vector<ll>& list) { return next_list(list, [&](ll) { return base; }); };
  auto build = [alphabet](const vector<ll>& list) {
    Str word;
    for (ll i : list) word += alphabet[i];
    return word;
  };
  return {n == 0 || !alphabet.empty(), repeated(0LL, n), advance, build};
}

//: cartesian
template <class T> Cases<vector<T>> cartesian(const vector<vector<T>>& rows) {
  auto advance = [rows](vector<ll>& list) { return next_list(list, [&](ll place) { return len(rows[place]); }); };
  auto build = [rows](const vector<ll>& list) {
    vector<T> items;
    for (ll i : list) items.push_back(rows[items.size()][i]);
    return items;
  };
  return {!contains(rows, {}), vector<ll>(rows.size()), advance, build};
}

//: ascending
// The lists of n items in which each index is at least `gap` above the one before.
template <class T> Cases<vector<T>> ascending(ll n, const vector<T>& xs, ll gap) {
  if (n > 0 && (xs.empty() || (n - 1) * gap >= len(xs))) return {};
  vector<ll> first = repeated(0LL, n);
  for (ll i = 0; i < n; i++) first[i] = i * gap;
  auto advance = [n, gap, last = len(xs) - 1](vector<ll>& list) {
    ll place = n - 1;
    while (place >= 0 && list[place] == last - (n - 1 - place) * gap) place--;
    if (place < 0) return false;
    for (list[place++]++; place < n; place++) list[place] = list[place - 1] + gap;
    return true;
  };
  return {true, first, advance, picking(xs)};
}

//: combinations
template <class T> Cases<vector<T>> combinations(const vector<T>& xs, ll k) { return ascending(k, xs, 1); }

//: multisets
template <class T> Cases<vector<T>> multisets(ll n, const vector<T>& xs) { return ascending(n, xs, 0); }

//: partitions
Cases<vector<ll>> partitions(ll n) {
  if (n < 0) stop("a negative number has no partitions");
  auto advance = [](vector<ll>& list) {
    ll total = 0;
    while (!list.empty() && list.back() == 1) total += pop(list);
    if (list.empty()) return false;
    ll largest = --list.back();
    for (total++; total > 0; total -= list.back()) list.push_back(min(total, largest));
    return true;
  };
  return {true, vector<ll>(n > 0, n), advance, [](const vector<ll>& list) { return list; }};
}

//: subsets
template <class T> Cases<vector<T>> subsets(const vector<T>& xs) {
  auto advance = [n = len(xs)](vector<ll>& list) {
    ll absent = 0;
    while (absent < len(list) && list[absent] == absent) absent++;
    list = concat({absent}, sliced(list, absent));
    return absent < n;
  };
  return {true, {}, advance, picking(xs)};
}

//: permutations
template <class T> Cases<vector<T>> permutations(const vector<T>& xs) {
  auto advance = [](vector<ll>& list) { return next_permutation(list.begin(), list.end()); };
  return {true, to_list(range(0, len(xs))), advance, picking(xs)};
}

//: Edges
using Edges = vector<pair<ll, ll>>;

//: trees
// Decodes each Pruefer code.
Cases<Edges> trees(ll n) {
  if (n < 0) stop("the number of vertices is negative");
  auto advance = [n](vector<ll>& code) { return next_list(code, [&](ll) { return n; }); };
  auto build = [n](const vector<ll>& code) {
    Edges edges;
    vector<ll> below(n);
    for (ll parent : code) below[parent]++;
    for (ll i = 0; i < n - 1; i++) {
      ll parent = i < len(code) ? code[i] : n - 1, leaf = index_of(below, 0);
      edges.push_back(minmax(leaf, parent));
      below[leaf]--, below[parent]--;
    }
    return sorted(edges);
  };
  return {n > 0, vector<ll>(max(n - 2, 0LL)), advance, build};
}

//: graphs
Cases<Edges> graphs(ll n) {
  if (n < 0) stop("the number of vertices is negative");
  Edges pairs;
  for (ll v = 0; v < n; v++) {
    for (ll u = 0; u < v; u++) pairs.emplace_back(u, v);
  }
  Cases<Edges> cases = subsets(pairs);
  cases.build = [pick = cases.build](const vector<ll>& list) { return sorted(pick(list)); };
  return cases;
}
