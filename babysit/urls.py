from django.contrib.auth import views as auth
from django.urls import include, path

from babysit.console.views import (
    evidence,
    finding,
    history,
    inbox,
    job,
    joining,
    learning,
    proof,
    pull,
    repository,
    routine,
    scope,
    setup,
    team,
)

# Under "-/", which no GitHub owner can be called, so that every other address can mirror GitHub's.
own = [
    path("findings/<int:pk>/", finding.page, name="finding"),
    path("findings/<int:pk>/proof/", proof.editor, name="proof-editor"),
    path("proofs/<int:pk>/replay/", proof.download, name="replay"),
    path("findings/<int:pk>/<slug:action>/", finding.act, name="finding-act"),
    path("runs/<int:pk>/", evidence.run, name="run"),
    path("runs/<int:pk>/raw/", evidence.raw_output, name="run-raw"),
    path("fixes/<int:pk>/patch/", evidence.patch, name="patch"),
    path("jobs/<int:pk>/", job.page, name="job"),
    path("approve/", routine.page, name="routine"),
    path("history/", history.page, name="history"),
    path("reviewers/", learning.reviewers, name="reviewers"),
    path("feedback/", learning.feedback, name="feedback"),
    path("feedback/export/", learning.export, name="feedback-export"),
    path("feedback/notes/", learning.note, name="note"),
    path("team/", team.page, name="team"),
    path("news/", inbox.news, name="news"),
    path("setup/", setup.page, name="setup"),
    path("all/<slug:action>/", setup.pause_all, name="all"),
    path("account/", joining.account, name="account"),
    path("join/<str:secret>/", joining.invitation, name="invitation"),
]

of_a_pull = [
    path("", pull.page, name="pull"),
    path("authorize/", scope.authorize, name="authorize"),
    path("authorize/<slug:action>/", scope.act),
    path("do/<slug:action>/", pull.act),
    path("review/", pull.own_review),
    path("report.md", evidence.report_of, {"kind": "md"}),
    path("report.json", evidence.report_of, {"kind": "json"}),
]

urlpatterns = [
    path("", inbox.inbox, name="inbox"),
    path("healthz", inbox.healthz),
    path("accounts/login/", auth.LoginView.as_view(template_name="accounts/login.html"), name="login"),
    path("accounts/logout/", auth.LogoutView.as_view(), name="logout"),
    path("-/", include(own)),
    path("<str:owner>/<str:name>/", repository.page, name="repository"),
    path("<str:owner>/<str:name>/do/test/", repository.test),
    path("<str:owner>/<str:name>/do/ask/", repository.ask),
    path("<str:owner>/<str:name>/do/decide/", repository.decide),
    path("<str:owner>/<str:name>/pull/<int:number>/", include(of_a_pull)),
]
