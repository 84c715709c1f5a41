// Finds what the two sides have in common although they may call it differently.
#pragma once

#include "core/analysis/compare/comparison.h"

namespace reckon {

// Both views must outlive the matching.
struct Candidate {
    std::string_view name;
    // NameInfo::identities.
    std::span<const std::string> identities;
};

Candidate candidateOf(const NameTable& names, std::string_view name);

// Gathers one side's candidates from its inputs, each name once.
class CandidateList {
public:
    // The candidate's index, which equals the earlier size() if the name is new.
    std::size_t add(const Candidate& candidate);
    std::size_t size() const { return m_candidates.size(); }
    const Candidate& operator[](std::size_t index) const { return m_candidates[index]; }

private:
    std::vector<Candidate> m_candidates;
    std::unordered_map<std::string_view, std::size_t> m_indices;
};

// Candidates that share a key belong together; choosing among them would be a guess.
struct Match {
    // One side is empty for a name that the other side alone has.
    Both<std::vector<std::size_t>> members;
    bool loose = false;
};

// Every candidate is in exactly one match.
std::vector<Match> matchNames(const Both<CandidateList>& candidates);

// The scopes that have runs, paired ones first, with their names, ids and runs.
std::vector<ScopeChange> matchScopes(const ComparisonSides& sides);

// For one input of a side: the index in `scopes` of each ScopeId, or noId.
std::vector<std::uint32_t> scopeIndices(const ComparisonSides& sides, const std::vector<ScopeChange>& scopes, Side side,
                                        std::size_t input);

} // namespace reckon
