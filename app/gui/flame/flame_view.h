// The flame view with its toolbar, breadcrumb, and the callers and callees of the selected name. It knows nothing
// of the window: setters emit no selection signal, and each signal reports what the user did.
#pragma once

#include "core/analysis/slice.h"

#include <QWidget>

namespace reckon {

class FlameView : public QWidget {
    Q_OBJECT

public:
    explicit FlameView(QWidget* parent = nullptr);
    ~FlameView() override;

    // The call tree is built off the GUI thread, and only once the view is shown. The zoom is kept where its path
    // still exists. Null empties the view.
    void setSlice(std::shared_ptr<const Slice> slice);
    // Marks every frame of this name; noId for none.
    void setSelectedName(NameId name);

    // Fades the frames whose name and label do not contain this, in any case, and shows the matched share.
    void setSearchText(const QString& text);
    // Moves to the next (+1) or previous (-1) match, largest first, and emits nameSelected.
    void stepToMatch(int direction);

    // What is on screen, without the toolbar, for PNG and SVG export.
    QSize pictureSize() const;
    void renderTo(QPainter& painter);

signals:
    void nameSelected(reckon::NameId name, reckon::ScopeId scope, reckon::Domain domain);
    // A click on nothing, or Escape.
    void selectionCleared();
};

} // namespace reckon
