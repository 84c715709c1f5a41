#include "core/analysis/compare/matching.h"

#include "core/analysis/labels.h"

#include <algorithm>
#include <deque>
#include <numeric>
#include <utility>

namespace reckon {
namespace {

class NameMatcher {
public:
    explicit NameMatcher(const Both<CandidateList>& candidates)
        : m_candidates(candidates) {
        for (const Side side : bothSides) {
            m_open[side].resize(candidates[side].size());
            std::iota(m_open[side].begin(), m_open[side].end(), 0);
            for (const std::size_t index : m_open[side])
                m_levels = std::max(m_levels, candidates[side][index].identities.size());
        }
    }

    std::vector<Match> run() {
        pairOn(0);
        // Another format may know nothing about a name but its text.
        pairOn(std::nullopt);
        for (std::size_t level = 1; level < m_levels; ++level)
            pairOn(level);
        pairCutNames();
        pairDemangled();
        for (const Side side : bothSides) {
            for (const std::size_t index : m_open[side])
                m_matches.emplace_back().members[side] = {index};
        }
        return std::move(m_matches);
    }

private:
    std::string_view keyOf(Side side, std::size_t index, std::optional<std::size_t> level) const {
        const Candidate& candidate = m_candidates[side][index];
        if (!level || candidate.identities.empty())
            return candidate.name;
        return candidate.identities[std::min(*level, candidate.identities.size() - 1)];
    }

    // A last key that ends in "…" is the start of a name that its source cut, and stands for all that start so.
    void pairCutNames() {
        constexpr std::string_view cutMark = "…";
        constexpr std::size_t shortestStem = 6;
        std::vector<std::string_view> stems;
        for (const Side side : bothSides) {
            for (const std::size_t index : m_open[side]) {
                const std::string_view key = keyOf(side, index, m_levels);
                if (key.ends_with(cutMark) && key.size() >= shortestStem + cutMark.size())
                    stems.push_back(key.substr(0, key.size() - cutMark.size()));
            }
        }
        std::ranges::sort(stems);
        std::vector<std::string_view> shortest;
        for (const std::string_view stem : stems) {
            if (shortest.empty() || !stem.starts_with(shortest.back()))
                shortest.push_back(stem);
        }
        pairBy(true, [&](Side side, std::size_t index) {
            const std::string_view key = keyOf(side, index, m_levels);
            const auto after = std::ranges::upper_bound(shortest, key);
            return after != shortest.begin() && key.starts_with(after[-1]) ? after[-1] : key;
        });
    }

    // One tool demangles what another does not, and nvcc puts a hash of the file into anonymous namespaces.
    void pairDemangled() {
        std::deque<std::string> keys;
        pairBy(false, [&](Side side, std::size_t index) -> std::string_view {
            return keys.emplace_back(demangle(m_candidates[side][index].name));
        });
    }

    void pairOn(std::optional<std::size_t> level) {
        pairBy(level.value_or(0) > 0, [&](Side side, std::size_t index) { return keyOf(side, index, level); });
    }

    template <typename Key>
    void pairBy(bool loose, Key key) {
        std::unordered_map<std::string_view, std::size_t> groupOfKey;
        std::vector<Match> groups;
        for (const Side side : bothSides) {
            for (const std::size_t index : std::exchange(m_open[side], {})) {
                const auto [entry, added] = groupOfKey.try_emplace(key(side, index), groups.size());
                if (added)
                    groups.push_back({.loose = loose});
                groups[entry->second].members[side].push_back(index);
            }
        }
        for (Match& group : groups) {
            if (!group.members.base.empty() && !group.members.next.empty()) {
                m_matches.push_back(std::move(group));
                continue;
            }
            for (const Side side : bothSides)
                m_open[side].insert(m_open[side].end(), group.members[side].begin(), group.members[side].end());
        }
    }

    const Both<CandidateList>& m_candidates;
    Both<std::vector<std::size_t>> m_open;
    std::vector<Match> m_matches;
    std::size_t m_levels = 1;
};

// For each scope of `next`, its index in `known`, or noId. Unlike names, scopes pair one to one.
std::vector<std::uint32_t> pairScopes(const std::vector<Scope>& known, const std::vector<Scope>& next) {
    if (known.size() == 1 && next.size() == 1)
        return {0};
    using KeyOf = std::string (*)(const Scope&);
    constexpr std::array<KeyOf, 3> keys{
        [](const Scope& scope) { return scope.identity + '\n' + scope.name; },
        [](const Scope& scope) { return scope.identity.empty() ? scope.name : scope.identity; },
        [](const Scope& scope) { return scope.name; },
    };
    std::vector<std::uint32_t> partners(next.size(), noId);
    std::vector<bool> taken(known.size());
    for (const KeyOf keyOf : keys) {
        std::unordered_map<std::string, std::deque<std::uint32_t>> waiting;
        for (std::uint32_t index = 0; index < known.size(); ++index) {
            if (!taken[index])
                waiting[keyOf(known[index])].push_back(index);
        }
        for (std::size_t index = 0; index < next.size(); ++index) {
            const auto found = waiting.find(keyOf(next[index]));
            if (partners[index] != noId || found == waiting.end() || found->second.empty())
                continue;
            partners[index] = found->second.front();
            taken[partners[index]] = true;
            found->second.pop_front();
        }
    }
    return partners;
}

struct SideScopes {
    std::vector<Scope> keys;
    std::vector<ScopeSide> scopes;
};

SideScopes scopesOf(const ComparisonSide& side) {
    SideScopes all;
    for (std::uint32_t input = 0; input < side.inputs.size(); ++input) {
        const Slice& slice = side.inputs[input];
        std::vector<std::vector<RunRef>> runs(slice.profile().scopes.size());
        for (const RunId run : slice.runs()) {
            if (slice.countsPerRun(run))
                runs[slice.profile().runs[run].scope].push_back({input, run});
        }
        std::vector<ScopeId> ids;
        std::vector<Scope> keys;
        for (ScopeId id = 0; id < runs.size(); ++id) {
            if (runs[id].empty() || slice.profile().scopes[id].name == bookkeepingScope)
                continue;
            ids.push_back(id);
            keys.push_back(slice.profile().scopes[id]);
        }
        const std::vector<std::uint32_t> partners = pairScopes(all.keys, keys);
        for (std::size_t index = 0; index < ids.size(); ++index) {
            if (partners[index] == noId) {
                all.keys.push_back(keys[index]);
                all.scopes.push_back({.name = keys[index].name, .ids = std::vector(side.inputs.size(), noId)});
            }
            ScopeSide& scope = partners[index] == noId ? all.scopes.back() : all.scopes[partners[index]];
            scope.ids[input] = ids[index];
            scope.runs.insert(scope.runs.end(), runs[ids[index]].begin(), runs[ids[index]].end());
        }
    }
    return all;
}

} // namespace

Candidate candidateOf(const NameTable& names, std::string_view name) {
    const NameId id = names.find(name);
    const NameInfo* info = id == noId ? nullptr : names.info(id);
    return info ? Candidate{name, info->identities} : Candidate{name};
}

std::size_t CandidateList::add(const Candidate& candidate) {
    const auto [entry, added] = m_indices.try_emplace(candidate.name, m_candidates.size());
    if (added)
        m_candidates.push_back(candidate);
    return entry->second;
}

std::vector<Match> matchNames(const Both<CandidateList>& candidates) {
    return NameMatcher(candidates).run();
}

std::vector<ScopeChange> matchScopes(const ComparisonSides& sides) {
    SideScopes base = scopesOf(sides.base);
    SideScopes next = scopesOf(sides.next);
    std::vector<ScopeChange> scopes;
    for (ScopeSide& scope : base.scopes)
        scopes.emplace_back().sides.base = std::move(scope);
    const std::vector<std::uint32_t> partners = pairScopes(base.keys, next.keys);
    for (std::size_t index = 0; index < partners.size(); ++index) {
        ScopeChange& scope = partners[index] == noId ? scopes.emplace_back() : scopes[partners[index]];
        scope.sides.next = std::move(next.scopes[index]);
    }
    for (ScopeChange& scope : scopes) {
        scope.name = scope.sides[scope.sides.next.present() ? Side::New : Side::Base].name;
        for (const Side side : bothSides)
            scope.sides[side].ids.resize(sides[side].inputs.size(), noId);
    }
    std::ranges::stable_partition(scopes, &ScopeChange::paired);
    return scopes;
}

std::vector<std::uint32_t> scopeIndices(const ComparisonSides& sides, const std::vector<ScopeChange>& scopes, Side side,
                                        std::size_t input) {
    std::vector<std::uint32_t> indices(sides[side].inputs[input].profile().scopes.size(), noId);
    for (std::uint32_t index = 0; index < scopes.size(); ++index) {
        if (const ScopeId id = scopes[index].sides[side].ids[input]; id != noId)
            indices[id] = index;
    }
    return indices;
}

} // namespace reckon
