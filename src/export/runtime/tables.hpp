//: mix
// The low bits of the last two numbers stay out of the mixing, so that neighbouring keys are close in memory.
struct Hash {
  ull mixed = 0, low = 0;
};
template <class T, class = void> constexpr bool has_items = false;
template <class T> constexpr bool has_items<T, void_t<typename T::value_type>> = true;
template <class T> void mix(Hash& hash, const T& x) {
  if constexpr (is_enum_v<T> || is_constructible_v<ll, T>) {
    ull word = ll(x);
    hash.mixed = ((hash.mixed ^ hash.mixed >> 29) + (word >> 3 << 3 | hash.low >> 3)) * 0x9e3779b97f4a7c15;
    hash.low = (hash.low << 3 | (word & 7)) & 63;
  } else if constexpr (has_items<T>) {
    mix(hash, x.size());
    for (const typename T::value_type& item : x) mix(hash, item);
  } else {
    apply([&](const auto&... field) { (mix(hash, field), ...); }, x);
  }
}

//: Table
// A hash table that numbers its keys in the order of their coming.
template <class Key, class Value> struct Table {
  vector<pair<Key, Value>> entries;
  vector<int> slots = vector<int>(16, -1);
  int shift = 60;
  int& slot(const Key& key) {
    Hash hash;
    mix(hash, key);
    for (size_t at = (hash.mixed >> shift) + hash.low;; at += hash.mixed >> 20 | 1) {
      int& found = slots[at & (slots.size() - 1)];
      if (found == -1 || entries[found].first == key) return found;
    }
  }
  int number(Key key) {
    int found = slot(key);
    return found != -1 ? found : add(move(key));
  }
  int add(Key key) {
    if ((shift > 42 ? 4 : 2) * entries.size() >= slots.size()) {
      slots.assign(2 * slots.size(), -1), shift--;
      for (size_t i = 0; i < entries.size(); i++) slot(entries[i].first) = i;
    }
    entries.emplace_back(move(key), Value());
    return slot(entries.back().first) = entries.size() - 1;
  }
};

//: shared
// The one stored copy of a value. That copy is known by its address, so passing it on takes constant time.
template <class T> const T& shared(const T& value) {
  static set<T> copies;
  static unordered_set<const T*> addresses;
  static const T* last = nullptr;
  if (&value == last || addresses.count(&value) > 0) return *(last = &value);
  return **addresses.insert(&*copies.insert(value).first).first;
}

//: Shared
template <class T> struct Shared {
  const T* copy;
  Shared(const T& value) : copy(&shared(value)) {}
  operator const T&() const { return *copy; }
  explicit operator ll() const { return uintptr_t(copy); }
  bool operator==(Shared rhs) const { return copy == rhs.copy; }
  bool operator<(Shared rhs) const { return copy != rhs.copy && *copy < *rhs.copy; }
};
template <class T> void show(Text& text, Shared<T> value) { show(text, *value.copy); } //? show_position

//: descend settle
// A search that gets too deep for the stack leaves its open calls here. They are run again, the deepest first.
vector<function<bool()>> unfinished;
uintptr_t stack_top = 0;
struct TooDeep {};

// Whether the call has finished.
template <class Call> bool descend(Call call) {
  unfinished.push_back(call);
  if (stack_top - uintptr_t(&call) > 500000 || !call()) return false;
  unfinished.pop_back();
  return true;
}

// Repeats an attempt until it finishes.
template <class Attempt> void settle(Attempt attempt) {
  if (stack_top != 0) {
    if (!attempt()) throw TooDeep();
    return;
  }
  stack_top = uintptr_t(&attempt) + 50000;
  for (bool is_done = false; !is_done;) {
    try {
      if (unfinished.empty()) {
        is_done = attempt();
      } else if (auto deepest = unfinished.back(); deepest()) {
        unfinished.pop_back();
      }
    } catch (TooDeep) {
    }
  }
  stack_top = 0;
}

//: Apart
// While one of these lasts, searches finish on their own, so the code around them is not run again.
struct Apart { //: settle
  vector<function<bool()>> outer = exchange(unfinished, {});
  uintptr_t outer_top = exchange(stack_top, 0);
  ~Apart() { unfinished = move(outer), stack_top = outer_top; }
};

//: Memo
// Remembers the results of a function.
template <auto compute, class Result, class... Keys> struct Memo {
  using Kept = conditional_t<is_scalar_v<Result>, optional<Result>, unique_ptr<Result>>;
  Table<tuple<Keys...>, Kept> table;
  conditional_t<is_scalar_v<Result>, Result, const Result&> operator()(const Keys&... keys) {
    int i = table.slot({keys...});
    if (i == -1) fill(i = table.add({keys...}));
    if (!table.entries[i].second) stop("a memo fn needs its own result");
    return *table.entries[i].second;
  }
  void fill(int i) {
    auto call = [this, i] {
      Result result = apply(compute, tuple<Keys...>(table.entries[i].first));
      if constexpr (is_scalar_v<Result>) {
        table.entries[i].second = result;
      } else {
        table.entries[i].second = make_unique<Result>(move(result));
      }
      return true;
    };
    settle([&] { return table.entries[i].second || descend(call); });
  }
};
