//: Graph
using Graph = vector<vector<ll>>;

//: adjacency
Graph adjacency(ll n, const Edges& edges) {
  Graph graph(n);
  for (auto [u, v] : edges) {
    graph.at(u).push_back(v);
    if (u != v) graph.at(v).push_back(u);
  }
  return graph;
}

//: successors
Graph successors(ll n, const Edges& arcs) {
  Graph graph(n);
  for (auto [u, v] : arcs) {
    if (v < 0 || v >= n) stop("a vertex is out of range");
    graph.at(u).push_back(v);
  }
  return graph;
}

//: distances
vector<ll> distances(const Graph& graph, ll start) {
  vector<ll> found(graph.size(), -1), queue{start};
  found.at(start) = 0;
  for (size_t i = 0; i < queue.size(); i++) {
    for (ll v : graph[queue[i]]) {
      if (found.at(v) == -1) found[v] = found[queue[i]] + 1, queue.push_back(v);
    }
  }
  return found;
}

//: components
Graph components(const Graph& graph) {
  Graph found;
  vector<bool> seen(graph.size());
  for (ll start = 0; start < len(graph); start++) {
    if (seen[start]) continue;
    vector<ll> queue{start};
    seen[start] = true;
    for (size_t i = 0; i < queue.size(); i++) {
      for (ll v : graph[queue[i]]) {
        if (!seen.at(v)) seen[v] = true, queue.push_back(v);
      }
    }
    found.push_back(sorted(queue));
  }
  return found;
}

//: children
Graph children(const Graph& graph, ll root) {
  Graph below(graph.size());
  vector<bool> seen(graph.size());
  seen.at(root) = true;
  for (Edges waiting{{root, -1}}; !waiting.empty();) {
    auto [u, parent] = pop(waiting);
    for (ll v : graph[u]) {
      if (v == parent) continue;
      if (seen.at(v)) stop("the graph is not a tree");
      seen[v] = true, below[u].push_back(v), waiting.emplace_back(v, u);
    }
  }
  return below;
}

//: Blossoms
// Edmonds' maximum matching, with Gabow's labels. A tree that finds no augmenting path keeps its labels.
struct Blossoms {
  enum Kind { Unreached, Odd, Root, Below, Bridge };
  struct Label {
    Kind kind = Unreached;
    ll u = -1, v = -1;
  };
  const Graph& graph;
  vector<ll> mate, parent, last_walk, queue;
  vector<Label> label;
  ll walks = 0;

  explicit Blossoms(const Graph& g)
      : graph(g), mate(g.size(), -1), parent(to_list(range(0, len(g)))), last_walk(g.size()), label(g.size()) {
    match_greedily();
    for (ll root = 0; root < len(graph); root++) {
      if (mate[root] == -1) grow(root);
    }
  }
  void match_greedily() {
    vector<ll> degree, leaves;
    for (ll u = 0; u < len(graph); u++) {
      degree.push_back(len(graph[u]) - count_of(graph[u], u));
      if (degree[u] == 1) leaves.push_back(u);
    }
    for (ll rest = 0; !leaves.empty() || rest < len(graph);) {
      ll u = leaves.empty() ? rest++ : pop(leaves), choice = -1;
      if (mate[u] != -1) continue;
      for (ll v : graph[u]) {
        if (v != u && mate.at(v) == -1 && (choice == -1 || degree[v] < degree[choice])) choice = v;
      }
      if (choice == -1) continue;
      mate[u] = choice, mate[choice] = u;
      for (ll taken : {u, choice}) {
        for (ll v : graph[taken]) {
          if (v != taken && --degree.at(v) == 1) leaves.push_back(v);
        }
      }
    }
  }
  void grow(ll root) {
    queue.clear();
    make_even(root, {Root});
    for (size_t i = 0; i < queue.size(); i++) {
      ll u = queue[i];
      for (ll v : graph[u]) {
        if (label[v].kind > Odd) shrink(u, v);
        if (label[v].kind != Unreached) continue;
        if (mate[v] == -1) return augment(u, v);
        label[v] = {Odd};
        make_even(mate[v], {Below, u});
      }
    }
  }
  void make_even(ll v, Label how) { label[v] = how, queue.push_back(v); }
  ll base(ll v) {
    while (parent[v] != v) v = parent[v] = parent[parent[v]];
    return v;
  }
  ll above(ll v) { return label[v].kind == Below ? base(label[v].u) : -1; }
  void shrink(ll u, ll v) {
    ll top = base(u), waiting = base(v);
    if (top == waiting) return;
    for (walks++; last_walk[top] != walks;) {
      last_walk[top] = walks;
      top = waiting == -1 ? above(top) : exchange(waiting, above(top));
    }
    for (ll at : {base(u), base(v)}) {
      for (ll next; at != top; at = next) {
        next = above(at);
        make_even(mate[at], {Bridge, u, v});
        parent[at] = parent[mate[at]] = top;
      }
    }
  }
  void augment(ll even, ll unmatched) {
    mate[unmatched] = even;
    for (Edges pending{{even, unmatched}}; !pending.empty();) {
      auto [v, partner] = pop(pending);
      ll former = exchange(mate[v], partner);
      if (former == -1 || mate[former] != v) continue;
      Label how = label[v];
      if (how.kind == Below) mate[former] = how.u, pending.emplace_back(how.u, former);
      if (how.kind == Bridge) pending.emplace_back(how.u, how.v), pending.emplace_back(how.v, how.u);
    }
    for (ll u : queue) {
      for (ll v : {u, mate[u]}) {
        if (v != -1) label[v] = {}, parent[v] = v;
      }
    }
  }
};

//: matching
vector<ll> matching(const Graph& graph) { return Blossoms(graph).mate; }

//: essential
vector<ll> essential(const Graph& graph) {
  Blossoms forest(graph);
  vector<ll> found;
  for (ll v = 0; v < len(graph); v++) {
    if (forest.label[v].kind <= Blossoms::Odd) found.push_back(v);
  }
  return found;
}

//: least_image
// The least image of some layers of cells on the smallest board that holds them, and then that board's width.
vector<ll> least_image(const vector<ll>& layers, ll width, ll images) {
  if (width < 1 || width > 64 || count_ones(images) != 1 || images > 8) stop("least_shape has a bad width or number of images");
  ll all = accumulate(layers.begin(), layers.end(), 0LL, bit_or<ll>()), top = 64, bottom = 0, left = 64, right = 0;
  if (all == 0) return concat(layers, {1});
  for (ll cell = 0; cell < 64; cell++) {
    if (bit(all, cell)) top = min(top, cell / width), bottom = cell / width, left = min(left, cell % width), right = max(right, cell % width);
  }
  ll rows = bottom - top + 1, columns = right - left + 1;
  if (rows * columns > 64) stop("the images of a board do not fit in 64 bits");
  vector<ll> least;
  for (ll image = images == 8 && rows > columns ? 4 : 0; image < (images == 8 && rows < columns ? 4 : images); image++) {
    vector<ll> found;
    for (ull layer : layers) {
      found.push_back(0);
      for (; layer != 0; layer &= layer - 1) {
        ll cell = trailing_zeros(layer);
        ll r = image & 2 ? bottom - cell / width : cell / width - top, c = image & 1 ? right - cell % width : cell % width - left;
        found.back() |= 1ULL << (image & 4 ? c * rows + r : r * columns + c);
      }
    }
    found.push_back(image & 4 ? rows : columns);
    if (least.empty() || found < least) least = found;
  }
  return least;
}

//: least_shape
pair<ll, ll> least_shape(ll a, ll width, ll images) {
  vector<ll> least = least_image({a}, width, images);
  return {least[0], least[1]};
}
tuple<ll, ll, ll> least_shape(ll a, ll b, ll width, ll images) {
  vector<ll> least = least_image({a, b}, width, images);
  return {least[0], least[1], least[2]};
}
tuple<ll, ll, ll, ll> least_shape(ll a, ll b, ll c, ll width, ll images) {
  vector<ll> least = least_image({a, b, c}, width, images);
  return {least[0], least[1], least[2], least[3]};
}

//: least_partition
vector<ll> least_partition(vector<ll> rows) {
  rows = reversed(sorted(rows));
  if (!rows.empty() && rows.back() < 0) stop("the length of a row is negative");
  while (!rows.empty() && rows.back() == 0) rows.pop_back();
  if (rows.empty() || rows[0] > len(rows)) return rows;
  vector<ll> conjugate(rows[0]);
  for (ll row : rows) {
    for (ll column = 0; column < row; column++) conjugate[column]++;
  }
  return conjugate.size() < rows.size() ? conjugate : min(conjugate, rows);
}

//: solve_as
