// The flame view of a page: the largest nodes of a tree, as data that the page's script draws.
#pragma once

#include "core/analysis/compare/comparison.h"
#include "core/report/html/page.h"

namespace reckon::html {

// Each adds a section, unless the tree holds no time.
void addFlameView(Page& page, const Slice& slice);
void addFlameView(Page& page, const Comparison& comparison);

} // namespace reckon::html
