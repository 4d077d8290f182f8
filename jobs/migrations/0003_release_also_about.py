from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0002_measure_utility_again"),
    ]

    operations = [
        migrations.AddField(
            model_name="release",
            name="also_about",
            field=models.ManyToManyField(related_name="+", to="jobs.population"),
        ),
    ]
