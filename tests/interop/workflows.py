"""Runs the shell steps of the GitHub and GitLab templates, on the host device."""

import re
import unittest

import yaml
from support import ROOT, SPIN, Case

yaml.SafeLoader.add_constructor("!reference", lambda loader, node: None)


def template(name):
    return yaml.safe_load((ROOT / "ci" / name).read_text())


class Workflows(Case):
    def setUp(self):
        super().setUp()
        self.env |= {f"GIT_{who}_NAME": "test" for who in ("AUTHOR", "COMMITTER")}
        self.env |= {"EMAIL": "test@example.invalid", "CI": "true"}
        self.call("git", "init", "--bare", "origin")
        self.call("git", "-C", "origin", "config", "receive.advertisePushOptions", "true")
        self.call("git", "clone", "origin", "work")
        self.env["RUNNER_TEMP"] = str(self.folder)
        self.folder /= "work"
        (self.folder / "specs").mkdir()
        self.commit(SPIN)
        self.call("git", "push", "origin", "HEAD:refs/heads/main")

    def commit(self, spec):
        (self.folder / "specs/s.toml").write_text(spec)
        self.call("git", "add", "specs")
        self.call("git", "commit", "-m", "A change")

    def slow_down(self):
        self.commit(SPIN.replace("20000 * k", "20000 * k * if(k == 2, 3, 1)"))

    def shell(self, script, code=0, **env):
        return self.call("bash", "-eo", "pipefail", "-c", script, code=code, **env)

    def action(self, code, **inputs):
        action = template("github/action.yml")
        inputs = {name: entry["default"] for name, entry in action["inputs"].items()} | inputs
        inputs["arguments"] += "\n--device host\n"
        step = action["runs"]["steps"][0]
        env = {name: inputs[re.search(r"inputs\.(\w+)", v)[1]] for name, v in step["env"].items()}
        env |= {"GITHUB_ACTIONS": "true", "GITHUB_BASE_REF": "main"}
        # As in a container job.
        env["GIT_TEST_ASSUME_DIFFERENT_OWNER"] = "1"
        return self.shell(step["run"], code, GITHUB_STEP_SUMMARY="../summary.md", **env)

    def test_github(self):
        self.shell(template("github/gate.yml")["jobs"]["check"]["steps"][1]["run"])
        self.action(4)
        measure, propose = template("github/update-baselines.yml")["jobs"]["update"]["steps"][1:]
        self.shell(measure["run"].replace("update specs", "update specs --device host"))
        script = 'gh() { echo "$@"; cat; }\n' + propose["run"]
        self.assertIn("3 added", self.shell(script, GITHUB_RUN_ID="7", GITHUB_REF_NAME="main"))
        self.assertIn("baselines-7", self.call("git", "ls-remote", "origin"))
        self.action(0)
        self.slow_down()
        diff = template("github/diff.yml")["jobs"]["diff"]["steps"][2]["run"]
        self.shell(diff, GITHUB_ACTIONS="true", GITHUB_STEP_SUMMARY="../diff.md")
        self.assertIn("1 case changed, 2 unchanged", (self.folder / "../diff.md").read_text())
        annotation = "::error file=specs/s.toml,line=5,title=gpubench%3A regressed s/spin/k=2::"
        self.assertIn(annotation, self.action(1))
        self.assertIn(annotation, self.action(1, against="merge-base"))
        self.assertIn("REGRESSION", (self.folder / "../summary.md").read_text())
        (self.folder / "sub").mkdir()
        (self.folder / "sub/t.toml").write_text(SPIN + "chunck = 1")
        log = self.shell("cd sub; gpubench check t.toml 2>&1", 2, GITHUB_ACTIONS="true")
        self.assertIn("::error file=sub/t.toml,line=10,col=1,title=gpubench::unknown key", log)

        verdict = template("github/shards.yml")["jobs"]["verdict"]["steps"][2]["run"]
        listed = self.shell("for i in 1 2 3; do gpubench list specs --shard $i/3; done").split()
        for shard, case in enumerate(listed, 1):
            self.action(int(case.endswith("=2")), arguments=f"--shard {shard}/3")
            self.shell(f"mkdir -p ../shards; mv gpubench-out ../shards/shard-{shard}")
            self.shell(verdict, 1 if shard == 3 else 2)

    def test_gitlab(self):
        jobs = template("gitlab/gpubench.yml")
        self.env |= jobs["variables"] | {"GPUBENCH_FLAGS": "--device host"}

        def job(name, code=0, suffix="", **env):
            self.shell("\n".join(jobs[".gpubench-" + name]["script"]) + suffix, code, **env)

        job("check")
        job("update", GPUBENCH_PUSH_URL="origin", CI_PIPELINE_ID="7", GITLAB_USER_EMAIL="a@b.c")
        self.assertIn("baselines-7", self.call("git", "ls-remote", "origin"))
        job("gate")
        self.slow_down()
        job("gate", 1, GPUBENCH_PAIRED="1", CI_MERGE_REQUEST_DIFF_BASE_SHA="origin/main")
        job("gate", 1, GPUBENCH_PAIRED="1")
        job("diff")
        self.assertIn("s/spin/k=2", (self.folder / "gpubench-out/diff.md").read_text())
        merged = {"CI_MERGE_REQUEST_DIFF_BASE_SHA": "origin/main"}
        job("gate", GPUBENCH_PAIRED="1", CI_MERGE_REQUEST_TARGET_BRANCH_SHA="HEAD", **merged)
        for report in jobs[".gpubench-reports"]["artifacts"]["reports"].values():
            self.assertTrue((self.folder / report).exists())
        for index in "123":
            job("shards", suffix=" || true", CI_NODE_INDEX=index, CI_NODE_TOTAL="3")
        job("verdict", 1)
        paired = {"GPUBENCH_PAIRED": "1", "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": "HEAD"}
        for index in "123":
            job("shards", CI_NODE_INDEX=index, CI_NODE_TOTAL="3", **paired)
        job("verdict")


unittest.main()
