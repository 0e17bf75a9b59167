from consolidate.tools.tool import Tool


class Description(Tool):
    name, title = "specstory", "SpecStory"
    project_folder = ".specstory/history"
    transcripts = ("*.md",)
