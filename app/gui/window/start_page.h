// What the window shows while nothing is open: the ways to begin, and recent inputs.
#pragma once

#include <QWidget>

class QVBoxLayout;

namespace reckon {

class GridView;

class StartPage : public QWidget {
    Q_OBJECT

public:
    StartPage();

    // Adds a button that triggers the action, with the action's status tip beside it.
    void addEntry(QAction* action);
    void showRecent();

signals:
    void recentChosen(const QStringList& paths);

protected:
    void showEvent(QShowEvent* /*event*/) override { showRecent(); }

private:
    QVBoxLayout* m_entries;
    GridView* m_recentView;
    QList<QStringList> m_recent;
};

} // namespace reckon
